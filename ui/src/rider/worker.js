// The service worker: opens the page with no signal, and shows pushes. It is a classic script, since not every browser
// runs a module as a worker.

/** The few parts of a worker's scope that this uses are not in the types of a page. */
const worker = /** @type {any} */ (self);
/** @type {string} */
const PAGE = worker.registration.scope;
/** The page leaves the words of each push here, in its language. */
const WORDS = `${PAGE}-words`;

/** @param {string} address */
const isPage = (address) => new URL(address).pathname === new URL(PAGE).pathname;

async function fetchPage() {
  const response = await fetch(PAGE, { cache: "no-cache" });
  // A proxy's error or sign-in page must not take the place of the one that works.
  if (response.ok && !response.redirected) await (await caches.open(PAGE)).put(PAGE, response.clone());
  return response;
}

/** @param {{kind?: string, order_id?: string}} push */
async function showPush({ kind = "", order_id: orderId = "" }) {
  const words = (await (await caches.match(WORDS))?.json()) ?? {};
  const title = (words[kind] ?? "Nearhand").replace("{order}", () => orderId);
  const options = { body: words.open, icon: "ui/rider/icon.png", vibrate: [200, 100, 200], requireInteraction: true };
  // The latest word on an order takes the place of the last, and sounds again.
  await worker.registration.showNotification(title, { ...options, tag: `order ${orderId}`, renotify: true });
}

async function openPage() {
  /** @type {{url: string, focus: () => Promise<unknown>}[]} */
  const windows = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const open = windows.find(({ url }) => isPage(url));
  await (open ? open.focus() : worker.clients.openWindow(PAGE));
}

/** @type {Record<string, (event: any) => void>} */
const LISTENERS = {
  install: (event) => event.waitUntil(fetchPage().then(() => worker.skipWaiting())),
  activate: (event) => event.waitUntil(worker.clients.claim()),
  // The kept page opens at once, since a weak signal is slower than none. A new release shows on the visit after.
  fetch(event) {
    if (event.request.mode !== "navigate" || !isPage(event.request.url)) return;
    event.respondWith(caches.match(PAGE).then((kept) => kept ?? fetch(event.request)));
    event.waitUntil(fetchPage().catch(() => {}));
  },
  // Every push shows, even over the open page: an iPhone ends the subscription of a worker that hides any.
  push: (event) => event.waitUntil(showPush(event.data?.json() ?? {})),
  notificationclick(event) {
    event.notification.close();
    event.waitUntil(openPage());
  },
};
for (const [type, listener] of Object.entries(LISTENERS)) worker.addEventListener(type, listener);
