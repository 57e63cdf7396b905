// A static host on a free local port, for the tests and the benchmark.

import { readFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root: string = fileURLToPath(new URL("../..", import.meta.url));

/** The page is always tested away from the root of its host. */
const SUB_PATH = "/tools/bringup/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

export interface Host {
  url: string;
  close(): void;
}

export async function listen(listener: RequestListener, path = "/"): Promise<Host> {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}${path}`, close: () => server.close().closeAllConnections() };
}

export function hostPage(): Promise<Host> {
  return listen(async (request, response) => {
    const path = new URL(request.url ?? "", "http://host").pathname;
    const name = path.startsWith(SUB_PATH) ? path.slice(SUB_PATH.length) || "index.html" : "missing";
    const content = await readFile(join(root, "dist", name)).catch(() => undefined);
    response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" }).end(content);
  }, SUB_PATH);
}

export const chromiumOptions = {
  executablePath: process.env.CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
};
