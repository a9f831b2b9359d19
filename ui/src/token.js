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
 * What a token says of itself. Only the service can tell whether that is true.
 * @param {string} token
 * @returns {{role?: string, fleet?: string, sub?: string | number}}
 */
export function claimsOf(token) {
  try {
    const base64 = (token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    return JSON.parse(new TextDecoder().decode(bytes)) ?? {};
  } catch {
    return {};
  }
}

/** @type {(token: string, wanted: string) => {fleet: string, id: string} | null} */
function holderOf(token, wanted) {
  const { role, fleet, sub } = claimsOf(token);
  return role === wanted && fleet && sub != null ? { fleet, id: String(sub) } : null;
}

/** @param {string} token */
export const riderOf = (token) => holderOf(token, "rider");

/** @param {string} token */
export const restaurantOf = (token) => holderOf(token, "restaurant");
