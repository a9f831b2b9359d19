// What the rider must read. Each stays on the screen, through a reload, until its own button is pressed.

import { h } from "../dom.js";
import { t, timeText } from "../language.js";
import { serviceNow } from "../service/clock.js";
import { memory } from "../storage.js";
import { chime } from "./device.js";

/**
 * @typedef {object} Notice
 * @property {string} title What has happened.
 * @property {string[]} lines How, and what to do.
 * @property {string} [key] It takes the place of an earlier one with this key, which says no more than it does.
 * @property {number} [count] How many it stands for.
 */

/** @typedef {Notice & {id: string, at: number}} Posted */

export class Notices {
  #memory = memory("localStorage");

  /** @param {string} name Under which they outlast a reload. */
  constructor(name) {
    this.name = name;
    /** @type {Posted[]} Oldest first. */
    this.all = this.#memory.get(name) ?? [];
  }

  /** @param {Notice[]} notices */
  add(...notices) {
    for (const notice of notices) {
      const others = this.all.filter(({ key }) => !key || key !== notice.key);
      this.#keep([...others, { ...notice, id: String(Math.random()), at: serviceNow() }]);
    }
    if (notices.length > 0) chime();
  }

  /** @param {number} more */
  addMissedOffers(more) {
    if (more === 0) return;
    const count = more + (this.all.find(({ key }) => key === "missed")?.count ?? 0);
    const title = t(count > 1 ? "news.missedSeveral" : "news.missed", { count });
    this.add({ key: "missed", count, title, lines: [t("news.missed.do")] });
  }

  /** @param {string | undefined} id */
  acknowledge(id) {
    this.#keep(this.all.filter((notice) => notice.id !== id));
  }

  forget() {
    this.all = [];
    this.#memory.set(this.name, null);
  }

  /** @param {Posted[]} notices */
  #keep(notices) {
    this.all = notices;
    this.#memory.set(this.name, notices);
  }
}

/**
 * With their number, since some may have to be scrolled to.
 * @param {Posted[]} notices
 */
export const noticeList = (notices) => [
  ...notices.map(noticeCard),
  ...(notices.length > 1 ? [h("p", { class: "count" }, t("news.count", { count: notices.length }))] : []),
];

/** @param {Posted} notice */
const noticeCard = ({ id, at, title, lines }) =>
  h(
    "div",
    { class: "notice" },
    h("p", {}, h("b", {}, title), ` ${lines.join(" ")} `, h("time", {}, timeText(at))),
    h("button", { type: "button", "data-verb": "acknowledge", "data-notice": id }, t("ok")),
  );
