// Drawing a screen as a picture. Shared with the command; not public.
export * from "../terminal/render.ts"
