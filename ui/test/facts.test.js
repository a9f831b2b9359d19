import assert from "node:assert/strict";
import { test } from "node:test";
import { namesAPhone } from "../src/facts.js";

test("a hotel is not a phone", () => {
  const phones = ["phone", "Telephone", "customer_tel", "mobileNumber", "phone2", "teléfono", "전화번호"];
  assert.deepEqual(phones.filter(namesAPhone), phones);
  assert.deepEqual(["hotel", "hotel_room", "automobile", "hostel", "cellar"].filter(namesAPhone), []);
});
