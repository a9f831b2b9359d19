import assert from "node:assert/strict";
import { test } from "node:test";
import { chooseLocale, LANGUAGES } from "../src/language.js";

test("every language has the same keys as English, with the same blanks and as many items in a list", () => {
  const isList = (key) => ["way.directions", "follow.steps"].includes(key);
  const shapeOf = (words) =>
    Object.entries(words).map(([key, text]) => {
      assert.ok(text.trim(), key);
      return [key, text.match(/\{\w+\}/g)?.sort(), isList(key) && text.split(",").length];
    });
  assert.deepEqual(Object.keys(LANGUAGES), ["en", "es", "ko", "pt"]);
  for (const words of Object.values(LANGUAGES)) assert.deepEqual(shapeOf(words), shapeOf(LANGUAGES.en));
});

test("the reader's first language that there are words for is chosen, with its region", () => {
  assert.equal(chooseLocale(["ca-ES", "ES-mx", "en"]), "es-MX");
  for (const wanted of [[], ["de-DE"], ["en-US@posix"], ["constructor"]]) assert.equal(chooseLocale(wanted), "en-GB");
});
