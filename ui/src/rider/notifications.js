// The service worker, and the Web Push subscription by which a locked phone hears of an offer.

/** @import { Api } from "../service/api.js" */
/** @import { Work } from "./work.js" */

import { t } from "../language.js";
import { isApplePhone, isOnHomeScreen } from "./device.js";

/** @typedef {"on" | "off" | "blocked" | "needsHomeScreen" | "unavailable"} PushState */

const RETRY_MS = 60_000;
/** A browser has none of these without HTTPS. */
const hasWorkers = "serviceWorker" in navigator;
const hasPush = hasWorkers && "PushManager" in window && "Notification" in window;

const registration = async () => (hasWorkers ? navigator.serviceWorker.getRegistration() : undefined);

/** The page works without it, for as long as it stays open. */
export async function installWorker() {
  try {
    const { scope } = await navigator.serviceWorker.register("rider-worker.js", { scope: "rider" });
    await (await caches.open(scope)).put(`${scope}-words`, new Response(JSON.stringify(pushWords())));
  } catch {
    // There is no signal, or the browser allows no worker.
  }
}

/** By the `kind` of a push. */
const pushWords = () => ({
  open: t("push.open"),
  offered: t("offer.one"),
  given: t("news.given"),
  changed: t("news.changed"),
  ready: t("push.ready"),
  turned_back: t("news.turned_back"),
  cancelled: t("news.cancelled"),
  reassigned: t("news.reassigned"),
  offline: t("news.offline"),
  completed: t("news.completed"),
  failed: t("news.failed"),
});

export class Notifications {
  #triedAt = -Infinity;
  /** Whether the service has had this browser's subscription since the page opened. */
  #isSent = false;
  #hasFailed = false;

  /**
   * @param {Api} api
   * @param {string} path The rider's.
   */
  constructor(api, path) {
    this.api = api;
    this.path = `${path}/push`;
  }

  /** @returns {PushState} */
  get state() {
    if (!hasPush) return isApplePhone && !isOnHomeScreen ? "needsHomeScreen" : "unavailable";
    if (Notification.permission === "granted") return this.#hasFailed ? "unavailable" : "on";
    return Notification.permission === "denied" ? "blocked" : "off";
  }

  /** Call it from a tap, or an iPhone refuses. */
  async askPermission() {
    if (this.state === "off") await Notification.requestPermission();
  }

  /**
   * Call it with each reading: a subscription may die at any time.
   * @param {Work} work
   */
  async keepSubscribed({ push_key: key, subscribed }) {
    if (!hasPush || Notification.permission !== "granted") return;
    if ((this.#isSent && subscribed) || performance.now() - this.#triedAt < RETRY_MS) return;
    this.#triedAt = performance.now();
    try {
      const { pushManager } = await navigator.serviceWorker.ready;
      // One that the service has forgotten is dead, or was made with another key.
      if (!subscribed) await (await pushManager.getSubscription())?.unsubscribe();
      const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
      await this.api.send("PUT", this.path, subscription.toJSON());
      [this.#isSent, this.#hasFailed] = [true, false];
    } catch {
      this.#hasFailed = true;
    }
  }

  /** The page now shows whatever they told of. */
  async clearShown() {
    const shown = hasPush ? await (await registration())?.getNotifications().catch(() => []) : [];
    for (const notification of shown ?? []) notification.close();
  }

  /** Tells the service. */
  end() {
    return this.api.send("DELETE", this.path);
  }

  /** Tells the browser, which works even once the token does not. */
  async unsubscribe() {
    try {
      await (await (await registration())?.pushManager.getSubscription())?.unsubscribe();
    } catch {
      // It had none.
    }
  }
}
