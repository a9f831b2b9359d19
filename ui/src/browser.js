// Whether the browser has what the pages for phones need: Safari from 15.4, Chrome from 100, and Firefox from 105.

import { byId } from "./dom.js";

/** If it has, this takes away the page's message, which also stays in a browser that cannot run this at all. */
export function checkBrowser() {
  const isRecent =
    "HTMLDialogElement" in window && "TextDecoderStream" in window && "throwIfAborted" in AbortSignal.prototype;
  byId("too-old").hidden = isRecent;
  return isRecent;
}
