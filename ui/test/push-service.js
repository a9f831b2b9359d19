// A push service on loopback, which decrypts what it gets as RFC 8291 has a browser do.

import { createDecipheriv, createECDH, hkdfSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const SALT_BYTES = 16;
/** After the salt, the record's size and the key's length. */
const KEY_AT = 21;
const TAG_BYTES = 16;

export async function startPushService() {
  const [browserKey, auth] = [createECDH("prime256v1"), randomBytes(16)];
  const keys = { p256dh: browserKey.generateKeys("base64url"), auth: auth.toString("base64url") };
  const server = createServer(async (request, response) => {
    const text = decrypt(await buffer(request), browserKey, auth);
    service.received.push({ path: request.url, ttl: Number(request.headers.ttl), text });
    response.writeHead(service.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const service = {
    origin,
    received: [],
    /** What it answers. */
    status: 201,
    /** Has a page subscribe here, in place of the browser's own push service. */
    attachTo: (page) => page.addInitScript(subscribeAt, { origin, keys }),
    stop: () => server.close().closeAllConnections(),
  };
  return service;
}

function decrypt(body, browserKey, auth) {
  const recordAt = KEY_AT + body[KEY_AT - 1];
  const [salt, senderKey] = [body.subarray(0, SALT_BYTES), body.subarray(KEY_AT, recordAt)];
  const parties = Buffer.concat([Buffer.from("WebPush: info\0"), browserKey.getPublicKey(), senderKey]);
  const secret = hkdfSync("sha256", browserKey.computeSecret(senderKey), auth, parties, 32);
  const derive = (name, length) => Buffer.from(hkdfSync("sha256", secret, salt, `Content-Encoding: ${name}\0`, length));
  const cipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
  cipher.setAuthTag(body.subarray(-TAG_BYTES));
  const padded = Buffer.concat([cipher.update(body.subarray(recordAt, -TAG_BYTES)), cipher.final()]);
  return padded.subarray(0, padded.lastIndexOf(2)).toString();
}

/** It runs in the page. */
function subscribeAt({ origin, keys }) {
  if (!isSecureContext || location.protocol === "about:") return;
  const kept = () => sessionStorage.getItem("endpoint");
  const subscription = {
    toJSON: () => ({ endpoint: kept(), expirationTime: null, keys }),
    unsubscribe: async () => sessionStorage.removeItem("endpoint"),
  };
  Object.defineProperty(Notification, "permission", { get: () => "granted" });
  PushManager.prototype.getSubscription = async () => (kept() ? subscription : null);
  PushManager.prototype.subscribe = async () => {
    sessionStorage.setItem("endpoint", kept() ?? `${origin}/${crypto.randomUUID()}`);
    return subscription;
  };
}
