// The width of text in cells. Shared with the dashboard and the command; not public.
export * from "../terminal/width.ts"
