import { describe, expect, test } from "vitest";
import { storySoFar } from "../../src/protocol/record.ts";
import { sectionsOf, termsOf } from "../../src/protocol/terms.ts";
import { attachmentOf } from "../../src/runner/crew.ts";
import { accept, add, bargain } from "../support/bargain.ts";
import { attach, file } from "../support/modes.ts";

const spec = (text) => file(text, "docs/spec.md");
const agreed = () => attach(bargain(), "starter", spec("one")).play([add("Scope", "As the spec says.")], [accept(1)]);

/** The rows under Attachments, each with the one of `texts` that has its hash. */
function listed({ state }, ...texts) {
  const { rows } = sectionsOf(state).find(({ heading }) => heading === "Attachments").table;
  return rows.map(
    ([, kind, from, hash]) => `${texts.find((text) => state.suite.sha256(text) === hash)}: ${kind}, ${from}`,
  );
}

describe("the same bytes again", () => {
  test("leave the terms as they were, so that a signature on them stands", () => {
    const table = agreed();
    const { hash } = termsOf(table.state);
    expect(termsOf(attach(table, "starter", spec("one")).state).hash).toBe(hash);
    expect(storySoFar(table.log.entries, table.state)).toContain("Then Ana attached nothing new");
  });

  test("are listed once when they come beside new ones, and each file keeps its own bytes", () => {
    const table = attach(agreed(), "starter", spec("one"), file("two"));
    expect(listed(table, "one", "two")).toEqual(["one: file, Ana", "two: file, Ana"]);
    for (const each of table.state.attached) expect(attachmentOf(table.log, each).name).toBe(each.name);
  });

  test("count when they come from the other side, or bring back a replaced version", () => {
    const table = attach(
      attach(attach(agreed(), "starter", spec("two")), "starter", spec("one")),
      "joiner",
      spec("one"),
    );
    expect(listed(table, "one", "two")).toEqual(["two: file (replaced), Ana", "one: file, Ana", "one: file, Ben"]);
  });
});

test.for([
  ["decide", "a: diff, Ana"],
  ["review", "a: diff (replaced), Ana"],
])("in %s mode, after a diff of another name, the first is listed as %s", ([mode, first]) => {
  const table = bargain({ mode });
  for (const name of ["a", "b"]) attach(table, "starter", file(name, name, "diff"));
  expect(listed(table, "a", "b")).toEqual([first, "b: diff, Ana"]);
});
