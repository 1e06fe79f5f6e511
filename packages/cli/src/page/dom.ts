export const element = <Kind extends HTMLElement = HTMLElement>(id: string): Kind => {
  const found = document.querySelector<Kind>(`#${id}`)
  if (!found) throw new Error(`the page has no #${id}`)
  return found
}

export const make = <Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className = "", textContent = "") =>
  Object.assign(document.createElement(tag), { className, textContent })

/** Sets an element's text, and hides it if there is none. */
export const showText = (id: string, text: string): void => {
  const target = element(id)
  // A screen reader would say it again.
  if (target.textContent !== text) target.textContent = text
  target.hidden = text === ""
}

/** The list and the session then take turns on the screen. style.css has the same width. */
export const isNarrow = matchMedia("(width < 720px)")
