import { element, showText } from "./dom.ts"

/** The token lasts as long as the tab, and only this origin can read it. */
const key = "ptyard.token"
export const token = (): string => sessionStorage.getItem(key) ?? ""

const dialog = element<HTMLDialogElement>("login")
const tokenInLink = (link: string) => /#token=([!-~]+)$/.exec(link)?.[1]

/**
 * Moves a token from the address into the tab's storage, and puts `address` in its place in the tab's history. Says
 * whether there was a token.
 */
export const takeTokenFromLink = (address: string): boolean => {
  const given = tokenInLink(location.hash)
  if (given === undefined) return false
  sessionStorage.setItem(key, given)
  history.replaceState(null, "", address)
  dialog.close()
  return true
}

/** Asks for the token, or for the link that holds it. */
export const askForToken = async (): Promise<void> => {
  const field = element<HTMLInputElement>("token")
  showText("refusal", token() && "The server has refused that token. Each run of ptyard serve prints a new link.")
  dialog.showModal()
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }))
  const given = field.value.trim()
  if (given && field.validity.valid) sessionStorage.setItem(key, tokenInLink(given) ?? given)
  field.value = ""
}
