/** @typedef {{type: string, data: string}} Frame An event whose JSON is parsed only if it is shown. */

/** Splits the text of a server-sent event stream into events, wherever its chunks happen to end. */
export class FrameReader {
  #rest = "";

  /** @param {string} lastId Where to resume. It moves only past whole frames. */
  constructor(lastId) {
    this.lastId = lastId;
  }

  /** @param {string} chunk */
  read(chunk) {
    const blocks = (this.#rest + chunk).split(/\r?\n\r?\n/);
    this.#rest = blocks.pop() ?? "";
    /** @type {Frame[]} */
    const frames = [];
    for (const block of blocks) {
      let type = "message";
      const data = [];
      for (const line of block.split(/\r?\n/)) {
        const value = line.slice(line.indexOf(":") + 1).trimStart();
        if (line.startsWith("id:")) this.lastId = value;
        else if (line.startsWith("event:")) type = value;
        else if (line.startsWith("data:")) data.push(value);
      }
      // A position only moves the id on.
      if (data.length > 0 && type !== "stream.position") frames.push({ type, data: data.join("\n") });
    }
    return frames;
  }
}
