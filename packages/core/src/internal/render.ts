// Drawing a screen as a picture. Shared with the command; not public.
export { render, toSvg } from "../terminal/render.ts"
