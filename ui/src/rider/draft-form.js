// Fields that save whatever is put into them to an order's draft.

/** @import { Child } from "../dom.js" */
/** @import { Picture } from "../types.js" */
/** @import { Drafts } from "./drafts.js" */
/** @import { Report } from "./outbox.js" */

import { h, say } from "../dom.js";
import { t } from "../language.js";
import { photoField } from "./photo.js";
import { signatureField } from "./signature.js";

/** @type {Picture[]} */
export const PICTURES = ["photo", "signature"];

export class DraftForm {
  #trouble = h("p", { class: "warning", role: "alert", hidden: "" });
  /** A photo takes a moment to scale down, and a quick thumb must not send the report without it. */
  #scaling = Promise.resolve();

  /**
   * @param {string} orderId
   * @param {Drafts} drafts
   */
  constructor(orderId, drafts) {
    this.orderId = orderId;
    this.drafts = drafts;
  }

  /**
   * A dialog's content.
   * @param {...Child} fields
   */
  around(...fields) {
    // The focus starts here: in a field, it would bring the keyboard up over the rest.
    const content = h("div", { class: "fields", tabindex: "-1", autofocus: "" }, ...fields, this.#trouble);
    content.addEventListener("input", ({ target }) => {
      if (!(target instanceof HTMLInputElement) || !target.name) return;
      this.drafts.update(this.orderId, { [target.name]: target.value });
    });
    return [content];
  }

  /** @param {string} label */
  photoField(label) {
    return photoField(label, this.drafts.of(this.orderId).photo, (photo) => {
      this.#scaling = photo.then(
        (url) => this.#keep("photo", url),
        () => this.#complain(t("photo.unreadable")),
      );
    });
  }

  signatureField() {
    return signatureField(this.drafts.of(this.orderId).signature, (url) => this.#keep("signature", url));
  }

  /** @returns {Promise<Report[]>} One for each picture that there is to send. */
  async pictureReports() {
    await this.#scaling;
    const { orderId } = this;
    const draft = this.drafts.of(orderId);
    return PICTURES.filter((picture) => draft[picture]).map((verb) => ({ orderId, verb }));
  }

  /**
   * @param {Picture} picture
   * @param {string | undefined} url
   */
  #keep(picture, url) {
    const isStored = this.drafts.update(this.orderId, { [picture]: url });
    // Not scrolled to, since the customer may be between two strokes.
    say(this.#trouble, isStored ? "" : t("photo.notStored"));
  }

  /** @param {string} message */
  #complain(message) {
    say(this.#trouble, message);
    this.#trouble.scrollIntoView({ block: "center" });
  }
}
