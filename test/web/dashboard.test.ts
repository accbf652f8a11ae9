import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { serveApi } from "../support/api-client.ts";
import { browserTest, focused, hasChromium, openTab, tabTo, unfold, violations, visit } from "../support/browser.ts";
import { writeHistory } from "../support/history.ts";
import { makeProject } from "../support/project.ts";

// One file, so that all of these share one browser.

const MARKUP = '<img src=x onerror="window.ran=1"></script><b>bold</b>';
const HOSTILE = `${MARKUP}\u001b[31m\u202egnp.exe`;
const SPELLED = `${MARKUP}\\u001b[31m\\u202egnp.exe`;

const DESK = { width: 1280, height: 800, colorScheme: "light", rules: undefined };
const PHONE = {
  width: 360,
  height: 740,
  colorScheme: "dark",
  rules: ["color-contrast", "link-in-text-block", "scrollable-region-focusable"],
};

const button = (page, name) => page.getByRole("button", { name, exact: true });
const heading = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();
const textOf = (page) => page.locator("main").textContent();

async function decide(page, name, reason?: string) {
  await button(page.locator("main"), name).click();
  const dialog = page.getByRole("dialog");
  if (reason) await dialog.getByLabel("Reason").fill(reason);
  await dialog.getByRole("button", { name }).click();
  await dialog.waitFor({ state: "hidden" });
  return page.getByRole("alert").textContent();
}

describe("on a history with hostile text", () => {
  const cleanUps = [];
  const cleanUp = (work) => cleanUps.unshift(work);
  let [project, api, views, held] = [];

  beforeAll(async () => {
    if (!hasChromium) return;
    project = makeProject({ cleanUp });
    const { imported } = await writeHistory(project, { hostile: HOSTILE, running: true });
    api = await serveApi(project, { cleanUp });
    const { train, holdout } = await api.get("/api/pages/patches/p10");
    const [{ before, after }] = train.fixed;
    [held] = holdout.changes.fixed;
    const lists = ["", "patches", "versions", "diff", "weaknesses", "traces", "cycles"];
    const records = ["patches/p10", "versions/v4", "weaknesses/w2", "cycles/c3", `traces/${imported[1]}`];
    const trials = [`traces/${before.trial}`, `compare?before=${before.trial}&after=${after.trial}`];
    views = [...lists, ...records, ...trials].map((view) => `#/${view}`);
  });
  afterAll(async () => {
    for (const work of cleanUps) await work();
  });

  browserTest("invariant 9: every page shows it as text, passes axe in light and dark, and fits a phone", async () => {
    const page = await openTab(api.url);
    const found = [];
    const screens = [DESK, PHONE];
    for (const view of views) {
      await visit(page, view);
      await unfold(page);
      const text = await textOf(page);
      if (view !== "#/cycles") expect(text, view).toContain(view === "#/diff" ? "rules.txt" : SPELLED);
      expect(text + (await page.title()), view).not.toMatch(/(?!\n|\t)[\p{Cc}\u202e]/u);
      expect(await page.evaluate(() => window.ran ?? document.querySelector("img, b")), view).toBeNull();

      const note = (problems) => found.push(...problems.map((problem) => `${view}: ${problem}`));
      for (const screen of screens) {
        const { colorScheme, rules, ...size } = screen;
        if (screen !== screens[0]) await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(size)]);
        note(await violations(page, rules));
        if ((await page.evaluate(() => document.documentElement.scrollWidth)) > size.width)
          note(["it scrolls sideways"]);
      }
      // The next view begins on the screen that this one ended on, which halves the redrawing.
      screens.reverse();
    }
    expect(found).toEqual([]);
    await visit(page, "#/patches/p10");
    expect(await page.locator(".diff-code-insert").allTextContents()).toContain(`# ${SPELLED}`);
    expect(await textOf(page)).toMatch(/Cost per case.*Tokens[\d,]+ → [\d,]+ \([−+][\d.]+%\)/);
  });

  browserTest("the overview fits a phone when its times are in another year", async () => {
    const page = await openTab(api.url);
    await page.setViewportSize({ width: PHONE.width, height: PHONE.height });
    await visit(page, "#/");
    const width = await page.evaluate(() => {
      for (const time of document.querySelectorAll("time")) time.textContent = "May 28, 2030, 20:00";
      return document.documentElement.scrollWidth;
    });
    expect(width).toBe(PHONE.width);
  });

  browserTest("keeps holdout cases out of the page until the note is opened, and says what is a replay", async () => {
    const page = await openTab(api.url);
    for (const view of ["#/versions", `#/traces/${held.after.trial}`, "#/patches/p10"]) {
      await visit(page, view);
      expect(await page.content(), view).not.toMatch(/holdout-\d/);
      await page.locator("summary", { hasText: /weakens/ }).click();
      await page
        .getByText(/holdout-\d/)
        .first()
        .waitFor();
    }
    expect(await textOf(page)).not.toContain("Replay");
    await visit(page, "#/patches/p7");
    expect(await textOf(page)).toContain("Replay");
  });

  browserTest("works by keyboard, and keeps each view in the address", async () => {
    const page = await openTab(api.url);
    const press = (key) => page.keyboard.press(key);
    await heading(page, "Overview");
    await press("Tab");
    expect(await focused(page)).toBe("Skip to the content");
    await press("Enter");
    expect(await focused(page)).toBe("Overview");

    await tabTo(page, /^Review p10/);
    await press("Enter");
    await heading(page, /p10/);
    expect(await focused(page)).toMatch(/^Route refunds.*p10$/);
    await tabTo(page, /^Reject$/);
    await press("Enter");
    await page.getByRole("dialog").waitFor();
    expect(await violations(page)).toEqual([]);
    await press("Escape");
    expect(await focused(page)).toBe("Reject");
    expect((await api.get("/api/patches/p10")).status).toBe("awaiting-approval");

    await visit(page, "#/versions");
    await tabTo(page, /^(Pass|Fail): train-\d+ in v1$/);
    const first = await focused(page);
    await press("ArrowDown");
    expect(await focused(page)).not.toBe(first);
    await press("ArrowRight");
    expect(await focused(page)).toMatch(/ in v2/);
    await press("Enter");
    await heading(page, /^Case train-/);

    await visit(page, "#/patches");
    await tabTo(page, /^Rejected \d/);
    await press("Enter");
    await page.getByRole("searchbox").fill("parcels");
    await page.waitForURL(/#\/patches\?status=rejected&q=parcels$/);
    await page.getByRole("link", { name: "Rejected 1", exact: true }).waitFor();
    await visit(page, "#/cycles");
    await page.goBack();
    await heading(page, "Patches");
    expect(await page.getByRole("searchbox").inputValue()).toBe("parcels");
    expect(await page.locator("tbody .id").allTextContents()).toEqual(["p4"]);

    await visit(page, `#/traces/i${"0".repeat(20)}?step=238`);
    await page.locator('[data-step="238"]:focus').waitFor();
    expect(await page.locator("[data-step]").count()).toBe(40);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    for (const next of ["light", "dark"]) await page.getByRole("button", { name: `Switch to ${next}` }).press("Enter");
    expect(await background()).not.toBe(light);
  });

  browserTest("a report shows the same views from a file, with no request and no action", async () => {
    await project.json("report", "-o", "report.html");
    const page = await openTab(pathToFileURL(project.path("report.html")).href);
    await page.getByText(/^A report, made /).waitFor();
    for (const view of views) {
      await visit(page, view);
      expect(await page.locator("h1").textContent(), view).not.toMatch(/^(Not |This page)/);
      expect(await page.locator("main button:not(.link)").count(), view).toBe(0);
    }
    expect(await textOf(page)).toContain(SPELLED);
    await visit(page, "#/patches?q=parcels");
    await heading(page, "Not in this report");
  });
});

browserTest("approves a patch and rolls back a version, and the CLI agrees", async () => {
  const project = makeProject();
  await writeHistory(project, { running: true, config: { hooks: { onRollback: "exit 3" } } });
  const api = await serveApi(project, { token: "open sesame" });
  const page = await openTab(api.url, "/#/patches/p10");
  for (const token of ["wrong", "open sesame"]) {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    await page.getByText(token === "wrong" ? "The server refused that token." : "It waits for your approval").waitFor();
  }

  expect(await decide(page, "Approve", "Looks right")).toContain("v5 went live, with p10.");
  await page.getByRole("link", { name: "v5 live" }).waitFor();
  expect((await project.json("versions")).find(({ live }) => live)).toMatchObject({
    ...{ version: "v5", patches: ["p10"], certified: true, approved: true, message: "Looks right" },
  });

  await visit(page, "#/versions");
  const told = await decide(page, "Roll back to v4", "Too eager");
  expect(told).toContain("v4 went live, without p10. The decision stands, but its deploy hook failed.");
  expect(told).toContain("exited with code 3");
  expect(await project.json("show", "p10")).toMatchObject({ status: "rolled-back", reason: "Too eager" });
  expect((await project.json("status")).live).toBe("v4");

  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Summary (Markdown)").click()]);
  expect(readFileSync(await download.path(), "utf8")).toContain("v4");

  await visit(page, "#/cycles");
  expect(await decide(page, "Cancel")).toContain("Cancelled c7.");
  expect(await decide(page, "Pause")).toContain("The schedule is paused.");
  expect(await api.get("/api/status")).toMatchObject({ running: null, schedule: { paused: true } });
  expect(await decide(page, "Resume")).toContain("The schedule goes on.");
  expect((await api.get("/api/status")).schedule.paused).toBe(false);

  // What someone else decides reaches the open page, and a decision that it has overtaken is refused in its dialog.
  await visit(page, "#/patches/p12");
  await button(page, "Reject").click();
  await api.ok("POST", "/api/patches/p12/reject", { message: "Someone was quicker" });
  await page.getByText("A person rejected it: Someone was quicker").waitFor();
  await button(page, "Reject p12").click();
  await page.getByRole("dialog").getByText("p12 is already rejected.").waitFor();
});

browserTest(
  "takes the token from the address, says what to do on each empty page, and tells of a lost server",
  async () => {
    const api = await serveApi(makeProject(), { token: "a/b c" });
    const page = await openTab(api.url, "/#token=a%2Fb%20c");
    await heading(page, "Overview");
    expect(page.url()).toBe(`${api.url}/#/`);
    await page.reload();
    await heading(page, "Overview");
    for (const view of ["", "patches", "versions", "diff", "weaknesses", "traces", "cycles"]) {
      await visit(page, `#/${view}`);
      expect(await page.locator(".empty code").first().textContent(), view).toMatch(/^ratchet /);
    }
    await visit(page, "#/patches/p9");
    await heading(page, "Not found");
    // The rules that are left of axe's do find a fault.
    await page.evaluate(() => document.body.append(document.createElement("button")));
    expect((await violations(page)).join()).toContain("button-name");

    await visit(page, "#/");
    await api.close();
    await page.getByText("The server does not answer, so this page may be out of date.").waitFor();
    await visit(page, "#/cycles/c1");
    await button(page, "Try again").waitFor();
  },
);

browserTest("shows a canary's traffic, and rolls it back", async () => {
  const project = makeProject();
  await writeHistory(project);
  project.write("ratchet.yaml", `${project.read("ratchet.yaml")}canary: {}\ntrigger: {failures: 50}\n`);
  const api = await serveApi(project);
  await api.ok("POST", "/api/patches/p10/approve");
  const outcome = (n) => ({
    traceId: `t${n}`,
    key: `k${n}`,
    version: n < 20 ? "v4" : "v5",
    pass: n < 20 || n % 2 === 0,
  });
  await api.ok("POST", "/api/outcomes", { outcomes: Array.from({ length: 30 }, (_, n) => outcome(n)) });

  const page = await openTab(api.url);
  const canary = page.getByRole("region", { name: "Canary of v5" });
  expect(await canary.textContent()).toMatch(/35% of keys.*100.0% on 20 keys.* → 50.0% on 10 keys/);
  expect(await textOf(page)).toContain("5 new failures");
  expect(await decide(page, "Roll back to v4", "Too many failures")).toContain("v4 went live, without p10.");
  await page.getByRole("region", { name: "Production" }).getByText("A person aborted it: Too many failures").waitFor();
  expect(await project.json("status")).toMatchObject({ live: "v4", canary: null });
});
