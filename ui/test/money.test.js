import assert from "node:assert/strict";
import { test } from "node:test";
import { money, moneyAsTyped, parseMoney } from "../src/money.js";

test("an amount has as many decimals as ISO 4217 gives its currency", () => {
  const shown = (currency) => money(123_456, currency).replace(/\s/, " ");
  const expected = ["€1,234.56", "₩123,456", "KWD 123.456", "IDR 1,234.56", "123,456"];
  assert.deepEqual(["EUR", "KRW", "KWD", "IDR", null].map(shown), expected);
});

test("a typed amount is read exactly, or refused", () => {
  const read = (text) => parseMoney(text, "EUR");
  assert.deepEqual(["19.99", "8,5", "7", "7.", "0", undefined].map(read), [1999, 850, 700, 700, 0, undefined]);
  for (const text of ["1,250", "1.250,00", "-1", "1e3", "€5", "."]) assert.throws(() => read(text), /not an amount/);
  assert.throws(() => parseMoney("12,000", "KRW"), /like 12500\./);
});

test("every amount reads back as it was shown", () => {
  for (let round = 0, seed = 1; round < 300; round++) {
    seed = (seed * 48_271) % 2_147_483_647;
    const amount = seed % 10 ** (1 + (round % 10));
    const currency = ["EUR", "KRW", "KWD"][round % 3];
    assert.equal(parseMoney(moneyAsTyped(amount, currency), currency), amount);
  }
});
