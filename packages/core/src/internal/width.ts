// The width of text in cells. Shared with the dashboard and the command; not public.
export { textWidth, widthOf } from "../terminal/width.ts"
