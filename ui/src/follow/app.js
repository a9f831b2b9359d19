// The customer's page. Its token stays in the address, so that the link can be reloaded or passed on.

/** @import { OrderMap, Progress } from "../types.js" */

import { checkBrowser } from "../browser.js";
import { byId, patch, say } from "../dom.js";
import { stepBar } from "../facts.js";
import { prepareFormats, promiseText, t, timeText, translatePage } from "../language.js";
import { Api, hasStatus } from "../service/api.js";
import { lastAnswerAt } from "../service/clock.js";
import { poll } from "../service/poll.js";
import { memory } from "../storage.js";
import { canBeSent, tokenInAddress } from "../token.js";
import { showPicture } from "./picture.js";
import { etaOf, hasRider, headingOf, isAtDoor, remarkOf, STATES } from "./words.js";

const READ_EVERY_MS = 5000;

const token = tokenInAddress() ?? "";
const phoneMemory = memory("localStorage");
const following = new AbortController();
const api = new Api(token, following.signal, showEnded);
/** @type {Progress | undefined} A closed order is still followed while its link lasts, since it may be reopened. */
let latest;
/** @type {{ends: string, map?: OrderMap} | undefined} The map, which is for one pickup and one drop-off. */
let ground;

/** @param {Progress} progress */
const isComing = ({ state }) => !STATES[state].isClosed && state !== "returning";
const isClosed = () => Boolean(latest && STATES[latest.state].isClosed);

/**
 * The latest estimate, through a reload, for as long as the order has a rider.
 * @param {Progress} progress
 * @returns {string | null}
 */
function lastEta(progress) {
  // The end of its signature tells this link from another, and opens nothing.
  const link = token.slice(-8);
  if (!hasRider(progress)) phoneMemory.set("estimate", null);
  else if (progress.dropoff_eta) phoneMemory.set("estimate", { link, eta: progress.dropoff_eta });
  const kept = phoneMemory.get("estimate");
  return kept?.link === link ? kept.eta : null;
}

/** @param {Progress} progress */
function show(progress) {
  const { step } = STATES[progress.state];
  const isAwaited = isComing(progress) && !isAtDoor(progress);
  const eta = etaOf(progress, lastEta(progress));
  say(byId("state"), headingOf(progress));
  say(byId("eta"), isAwaited ? eta : "");
  say(byId("promise"), isAwaited ? promiseText(progress) : "");
  say(byId("remark"), remarkOf(progress));
  say(byId("code"), progress.code ?? "");
  byId("door").hidden = !progress.code || !isComing(progress);
  patch(byId("steps"), step >= 0 ? [stepBar(t("follow.steps").split(","), step)] : []);
  showPicture(isComing(progress) ? progress : null, ground?.map);
}

/**
 * The words do not wait for it, and the picture does without it until it comes.
 * @param {Progress} progress
 */
async function loadMap({ pickup, dropoff }) {
  const ends = JSON.stringify([pickup, dropoff]);
  if (ground?.ends === ends) return;
  /** @type {NonNullable<typeof ground>} */
  const loading = { ends };
  ground = loading;
  loading.map = await api.get("v1/follow/map").catch(() => undefined);
  if (ground !== loading || following.signal.aborted) return;
  if (!loading.map) ground = undefined;
  else if (latest) show(latest);
}

async function read() {
  /** @type {Progress} */
  const progress = await api.get("v1/follow");
  latest = progress;
  if (isComing(progress)) loadMap(progress);
  show(progress);
}

function showEnded() {
  following.abort();
  // How the order ended is worth more to its customer than that the link has.
  if (isClosed()) return;
  say(byId("state"), t("follow.ended"));
  say(byId("remark"), t("follow.endedWhy"));
  for (const id of ["eta", "promise", "door", "trouble", "steps", "picture"]) byId(id).hidden = true;
}

/** @param {unknown} error */
function showTrouble(error) {
  if (hasStatus(error, 403)) return showEnded();
  const message = lastAnswerAt() ? t("follow.staleSince", { time: timeText(lastAnswerAt()) }) : t("follow.stale");
  say(byId("trouble"), error && !isClosed() ? message : "");
}

function start() {
  // Another link, opened in this tab, changes only the fragment.
  addEventListener("hashchange", () => location.reload());
  if (!canBeSent(token)) return showEnded();
  poll({ signal: following.signal, report: (_, error) => showTrouble(error) }, READ_EVERY_MS, read);
  setTimeout(prepareFormats);
}

translatePage();
if (checkBrowser()) start();
