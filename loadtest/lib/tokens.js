// Signs tokens as a company's login service would. Asking the service for one per rider would be a load test itself.

import { hmac } from "k6/crypto";
import { b64encode } from "k6/encoding";

const SECRET = __ENV.NEARHAND_SECRET;
if (!SECRET) throw new Error("NEARHAND_SECRET must hold the service's secret");

const HEADER = b64encode(JSON.stringify({ alg: "HS256", typ: "JWT" }), "rawurl");
const DAY_S = 86_400;
// Midnight, so that all VUs show the same token for a rider, as its one phone would.
const ISSUED_AT = Math.floor(Date.now() / 1000 / DAY_S) * DAY_S;

/**
 * @param {{role: string, fleet?: string, sub?: string}} claims
 * @returns {string}
 */
export function sign(claims) {
  const body = JSON.stringify({ ...claims, iat: ISSUED_AT, exp: ISSUED_AT + 2 * DAY_S });
  const signed = `${HEADER}.${b64encode(body, "rawurl")}`;
  return `${signed}.${hmac("sha256", SECRET, signed, "base64rawurl")}`;
}

export const ADMIN = sign({ role: "admin" });
