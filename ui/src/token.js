// Finding and reading tokens.

/** The token in the page's address, after `#`, which a browser sends to no server. */
export const tokenInAddress = () => new URLSearchParams(location.hash.slice(1)).get("token");

/** In the address, a token would be bookmarked or shared. */
export const removeTokenFromAddress = () => history.replaceState(null, "", location.pathname + location.search);

/**
 * The token in what was pasted: an address, an `export` line, a header, or the token alone.
 * @param {string} text
 */
export const tokenInText = (text) => text.match(/eyJ[\w-]+\.[\w-]+\.[\w-]+/)?.[0] ?? text.trim();

/**
 * fetch() throws on a header that is not plain text, which would pass for a lost connection.
 * @param {string} token
 */
export const canBeSent = (token) => /^[!-~]+$/.test(token);

/**
 * Whom a rider's token says it is for. Only the service can tell whether that is true.
 * @param {string} token
 * @returns {{fleet: string, id: string} | null}
 */
export function riderOf(token) {
  try {
    const base64 = (token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const { role, fleet, sub } = JSON.parse(new TextDecoder().decode(bytes));
    return role === "rider" && fleet && sub != null ? { fleet, id: String(sub) } : null;
  } catch {
    return null;
  }
}
