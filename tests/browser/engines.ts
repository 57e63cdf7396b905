// Stock Firefox and WebKitGTK under WebDriver. Playwright drives only its own builds of them.

import { spawn } from "node:child_process";
import { Builder, type WebDriver } from "selenium-webdriver";
import firefox from "selenium-webdriver/firefox.js";
import { waitForServer } from "selenium-webdriver/http/util.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";

export interface Engine {
  driver: WebDriver;
  close(): Promise<void>;
}

async function startFirefox(geckodriver: string): Promise<Engine> {
  const driver = await new Builder()
    .forBrowser("firefox")
    .setFirefoxService(new firefox.ServiceBuilder(geckodriver))
    .setFirefoxOptions(new firefox.Options().setBinary(process.env.FIREFOX).addArguments("--headless"))
    .build();
  return { driver, close: () => driver.quit() };
}

async function startWebKit(webKitWebDriver: string): Promise<Engine> {
  const port = await findFreePort("127.0.0.1");
  const address = `http://127.0.0.1:${port}`;
  // It has no headless mode. In a process group of their own, the display and the browser end with the driver.
  const display = ["--auto-servernum", "--server-args=-screen 0 1600x1100x24"];
  const server = spawn("xvfb-run", [...display, webKitWebDriver, `--port=${port}`], {
    detached: true,
    stdio: "ignore",
  });
  const stop = () => void process.kill(-server.pid);
  try {
    await waitForServer(address, 30_000);
    const driver = await new Builder().usingServer(address).withCapabilities({ browserName: "MiniBrowser" }).build();
    return { driver, close: () => driver.quit().finally(stop) };
  } catch (error) {
    stop();
    throw error;
  }
}

/** Each engine's name, its driver program if `scripts/test` found one, and how to start it. */
export const ENGINES = [
  { name: "Firefox", program: process.env.GECKODRIVER, start: startFirefox },
  { name: "WebKit", program: process.env.WEBKIT_DRIVER, start: startWebKit },
];
