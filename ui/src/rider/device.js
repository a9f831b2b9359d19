// The phone's speaker and screen, and what iPhones do differently.

const NOTES_HZ = [880, 1175, 880, 1175];
const NOTE_S = 0.16;

/** Only an iPhone's or an iPad's browser has this property. */
export const isApplePhone = "standalone" in navigator && navigator.maxTouchPoints > 0;
export const isOnHomeScreen =
  Reflect.get(navigator, "standalone") === true || matchMedia("(display-mode: standalone)").matches;
/** On a home screen before iOS 18.4, the lock is granted and does nothing. */
const hasIdleWakeLock = isApplePhone && isOnHomeScreen && / OS (1[5-7]_|18_[0-3])/.test(navigator.userAgent);

/** @type {AudioContext | undefined} */
let audio;

function startSound() {
  // Or an iPhone's silent switch mutes it.
  const session = Reflect.get(navigator, "audioSession");
  if (session) session.type = "playback";
  (audio ??= new AudioContext()).resume().catch(() => {});
}

/**
 * A browser plays nothing until the page has been touched, and may suspend the sound again in the background.
 * @param {HTMLElement} screen WebKit sends a tap only to an element that listens for it, and not to the window.
 * @param {AbortSignal} signal
 */
export function startSoundOnTouch(screen, signal) {
  for (const type of ["click", "touchend", "keydown"]) {
    screen.addEventListener(type, startSound, { capture: true, signal });
  }
}

export const isMuted = () => audio?.state !== "running";

export function chime() {
  if (!audio) return;
  navigator.vibrate?.([200, 100, 200]);
  // Notes for a suspended context would all sound when it resumes.
  if (isMuted()) return;
  for (const [index, frequency] of NOTES_HZ.entries()) {
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    tone.connect(audio.destination);
    tone.start(audio.currentTime + index * NOTE_S);
    tone.stop(audio.currentTime + (index + 0.9) * NOTE_S);
  }
}

/**
 * A page whose screen is off sends no position.
 * @param {AbortSignal} signal
 */
export function keepScreenAwake(signal) {
  /** @type {Promise<WakeLockSentinel | undefined> | undefined} */
  let lock;
  let isRefused = false;

  async function request() {
    // An old browser has no such lock, and a low battery or an untouched page may be refused it.
    const held = await navigator.wakeLock?.request("screen").catch(() => undefined);
    held?.addEventListener("release", () => (lock = undefined));
    if (!held) lock = undefined;
    isRefused = !held;
    return held;
  }

  /**
   * Call it often: a browser takes the lock back whenever the page is hidden.
   * @param {boolean} isWanted
   */
  function set(isWanted) {
    if (!isWanted) lock?.then((held) => held?.release());
    else if (!document.hidden) lock ??= request();
  }

  signal.addEventListener("abort", () => set(false));
  return { set, maySleep: () => isRefused || hasIdleWakeLock };
}
