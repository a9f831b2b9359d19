// A reverse proxy that serves the service under a path prefix, and whose link can be cut or made to hang.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";

const PREFIX = "/ops/nearhand";

export async function startProxy(target) {
  let isCut = false;
  let isHanging = false;
  const server = createServer((incoming, outgoing) => {
    if (isCut) return incoming.socket.destroy();
    if (isHanging) return;
    if (!incoming.url.startsWith(`${PREFIX}/`)) return outgoing.writeHead(404).end();
    const { method, headers } = incoming;
    const onward = request(target + incoming.url.slice(PREFIX.length), { method, headers, agent: false }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers);
      pipeline(answer, outgoing, () => {});
    });
    onward.on("error", () => outgoing.destroy());
    incoming.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${PREFIX}`,
    cut() {
      isCut = true;
      server.closeAllConnections();
    },
    hang: () => (isHanging = true),
    mend: () => (isCut = isHanging = false),
    stop: () => server.close().closeAllConnections(),
  };
}
