// What a dispatcher can do to a rider. Whatever cannot be undone asks first.

/** @import { Answers, Question } from "../form.js" */
/** @import { FleetContext, PanelAction, RiderDetail, Target } from "../types.js" */

import { ask, field, Outdated, paragraph, tick } from "../form.js";
import { ifMissing, riderPath } from "../service/api.js";
import { changes, numberIn, sizeField, timeField, timeIn } from "./fields.js";
import { showSignInCode } from "./share.js";

/** @param {Partial<RiderDetail>} rider */
const contactFields = ({ name, phone }) => [
  field("Full name (optional)", "name", { value: name ?? "", maxlength: "100" }),
  field("Phone (optional)", "phone", { value: phone ?? "", type: "tel", maxlength: "40" }),
];

/** @param {Answers} answers */
const contactValues = (answers) => ({ name: answers.text("name"), phone: answers.text("phone") });

/**
 * Creates a rider, off duty, and shows the code that signs its phone in.
 * @param {FleetContext} context
 * @returns {Promise<Target | undefined>} The rider, if it was added.
 */
export async function addRider({ api, path }) {
  let id = "";
  let token = "";
  /** @param {Answers} answers */
  async function submit(answers) {
    id = answers.text("id") ?? "";
    const address = riderPath(path, id);
    const exists = await api.get(address).catch(ifMissing);
    // Two people with one id would move one marker.
    if (exists) throw new Error(`There is a rider “${id}” already. For a new phone, open that rider's sign-in code.`);
    const vehicle = answers.text("vehicle");
    ({ token } = await api.send("POST", `${address}/tokens`));
    await api.send("PATCH", address, { status: "unavailable", ...contactValues(answers), vehicle });
  }
  const content = [
    field("Name or id", "id", { required: "", pattern: ".*\\S.*" }),
    ...contactFields({}),
    field("Vehicle (optional)", "vehicle"),
  ];
  if (!(await ask({ title: "Add a rider", content, confirm: "Show the code", submit }, api.signal))) return undefined;
  await showSignInCode(api, id, token);
  return { kind: "rider", id };
}

/**
 * @param {FleetContext} context
 * @param {RiderDetail} rider
 * @param {boolean} isOnDuty Whether it is available once nothing else stands in the way.
 * @returns {PanelAction[]}
 */
export function riderActions({ api, path }, rider, isOnDuty) {
  const { id } = rider;
  const name = rider.name ?? id;
  const address = riderPath(path, id);
  /** @param {object} change */
  async function patch(change) {
    // The change would bring a deleted rider back.
    if (!(await api.get(address).catch(ifMissing))) throw new Outdated("Nothing was done: the rider has been deleted.");
    await api.send("PATCH", address, change);
  }
  /** @param {Question} question */
  const confirm = async (question) => void (await ask({ isDestructive: true, ...question }, api.signal));

  const suspend = () =>
    confirm({
      title: `Suspend ${name}?`,
      content: [paragraph("The rider loses any open offer, keeps any order, and is offered nothing more.")],
      confirm: "Suspend",
      submit: () => patch({ suspended: true }),
    });
  const revoke = () =>
    confirm({
      title: `Sign ${name} out everywhere?`,
      content: [paragraph("Every phone and tracker app of this rider stops working, until it is given a new code.")],
      confirm: "Sign out",
      submit: () => api.send("DELETE", `${address}/tokens`),
    });
  const remove = () =>
    confirm({
      title: `Delete ${name}?`,
      content: [
        paragraph("The rider is signed out and forgotten."),
        tick("Also erase the id from past orders", "erase"),
      ],
      confirm: "Delete",
      submit: (answers) => api.send("DELETE", answers.isTicked("erase") ? `${address}?erase=true` : address),
    });
  const showCode = async () => showSignInCode(api, id, (await api.send("POST", `${address}/tokens`)).token);

  return [
    isOnDuty
      ? { label: "Set unavailable", run: () => patch({ status: "unavailable" }) }
      : { label: "Set available", run: () => patch({ status: "available" }) },
    { label: "Edit…", run: async () => void (await ask(editQuestion(rider, patch), api.signal)) },
    { label: "Sign-in code", run: showCode },
    rider.suspended
      ? { label: "Lift suspension", run: () => patch({ suspended: false }) }
      : { label: "Suspend…", run: suspend },
    { label: "Sign out…", look: "danger", run: revoke },
    { label: "Delete…", look: "danger", run: remove },
  ];
}

/**
 * @param {RiderDetail} rider
 * @param {(change: object) => Promise<void>} patch
 * @returns {Question}
 */
function editQuestion(rider, patch) {
  /** @param {Answers} answers */
  const values = (answers) => ({
    ...contactValues(answers),
    vehicle: answers.text("vehicle"),
    tags: answers.list("tags"),
    max_size: numberIn(answers, "max_size"),
    available_until: timeIn(answers, "available_until"),
  });
  return {
    title: `Edit rider ${rider.id}`,
    content: [
      ...contactFields(rider),
      field("Vehicle", "vehicle", { value: rider.vehicle ?? "" }),
      field("Tags, with commas between", "tags", { value: rider.tags.join(", ") }),
      sizeField("Largest load", "max_size", rider.max_size, "No limit"),
      timeField("Shift ends", "available_until", rider.available_until),
    ],
    confirm: "Save",
    submit: (answers, initial) => patch(changes(values(initial), values(answers))),
  };
}
