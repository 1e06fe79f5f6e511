// Functions that run in the page, in any browser. Each stands alone, since only its source is sent.

/**
 * Whether a person can see all of the last element that matches `selector` and has `text`: it is inside the window, is
 * cut by no box and by no ellipsis, and nothing lies over it. Of a terminal's row, only the text counts.
 */
export function isInSight([selector, text = ""]) {
  const target = [...document.querySelectorAll(selector)].findLast((each) => each.textContent.includes(text))
  if (!target) return false
  const terminal = target.closest(".xterm")
  const box = target.getBoundingClientRect()
  const right = terminal ? target.lastElementChild.getBoundingClientRect().right : box.right
  if (box.height === 0 || (!terminal && target.scrollWidth > target.clientWidth + 1)) return false
  const [middleX, middleY] = [(box.left + right) / 2, (box.top + box.bottom) / 2]
  const edges = [
    [middleX, box.top + 2],
    [middleX, box.bottom - 2],
    [box.left + 2, middleY],
    [right - 2, middleY],
  ]
  return edges.every(([x, y]) => (terminal ?? target).contains(document.elementFromPoint(x, y)))
}

/** Where the keyboard is: `terminal`, a row's name, an element's id, or `body`. */
export function keyboardPlace() {
  const { activeElement } = document
  if (activeElement.closest(".xterm")) return "terminal"
  return activeElement.matches("nav button") ? activeElement.firstChild.textContent : activeElement.id || "body"
}
