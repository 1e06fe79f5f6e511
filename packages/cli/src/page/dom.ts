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
  // A screen reader would repeat text that is set again.
  if (target.textContent !== text) target.textContent = text
  target.hidden = text === ""
}

/** In a narrow window the list and the session take turns on the screen. style.css has the same width. */
export const isNarrow = matchMedia("(width < 720px)")
