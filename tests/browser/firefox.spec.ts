// Playwright drives only its own build of Firefox, so the stock one is driven by Puppeteer.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { colourfulPixels, sample, test } from "./app.ts";

test("Firefox opens a dropped log and a shared link", async ({ address }) => {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    defaultViewport: { width: 1440, height: 900 },
  });
  const expectCharts = async (page) => {
    await page.waitForFunction(() => performance.getEntriesByName("charts-drawn").length > 0);
    expect(await page.$eval(".legend h2", (count) => count.textContent)).toBe("46 requests");
    for (const chart of ["gantt", "scatter"])
      expect(await page.$eval(`canvas.${chart}`, colourfulPixels)).toBeGreaterThan(200);
  };
  try {
    const page = await browser.newPage();
    await page.goto(address);
    await page.waitForSelector(".welcome");
    await page.evaluate(
      (text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "apiserver.log"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      readFileSync(sample("openstack-full"), "utf8"),
    );
    await expectCharts(page);
    await page.click("header .primary");
    await page.waitForFunction(() => document.querySelector("input[readonly]")?.value);
    const link = await page.$eval("input[readonly]", (input) => input.value);

    const colleague = await (await browser.createBrowserContext()).newPage();
    await colleague.goto(link);
    await expectCharts(colleague);
  } finally {
    await browser.close();
  }
});
