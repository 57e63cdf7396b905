import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "./server.ts";

export default defineConfig({
  testMatch: "*.spec.ts",
  fullyParallel: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  forbidOnly: true,
  use: {
    viewport: { width: 1440, height: 900 },
    launchOptions: chromiumOptions,
    permissions: ["clipboard-read", "clipboard-write"],
  },
});
