// The phone's speaker and screen.

const NOTES_HZ = [880, 1175, 880, 1175];
const NOTE_S = 0.16;

/** @type {AudioContext | undefined} */
let audio;

// A browser plays nothing until the page has been touched, and may suspend the sound again in the background.
for (const type of ["click", "keydown"]) {
  addEventListener(type, () => void (audio ??= new AudioContext()).resume(), { capture: true });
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
 * A page whose screen is off sends no position, and hears of no offer.
 * @param {AbortSignal} signal
 * @returns {(isWanted: boolean) => void} Call it often: a browser takes the lock back whenever the page is hidden.
 */
export function keepScreenAwake(signal) {
  /** @type {Promise<WakeLockSentinel | undefined> | undefined} */
  let lock;

  async function request() {
    try {
      const held = await navigator.wakeLock.request("screen");
      held.addEventListener("release", () => (lock = undefined));
      return held;
    } catch {
      // An old browser has no such lock, and a low battery or an untouched page may be refused it.
      lock = undefined;
      return undefined;
    }
  }

  /** @param {boolean} isWanted */
  function setAwake(isWanted) {
    if (!isWanted) lock?.then((held) => held?.release());
    else if (!document.hidden) lock ??= request();
  }

  signal.addEventListener("abort", () => setAwake(false));
  return setAwake;
}
