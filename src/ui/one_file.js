// The script of an HTML export. It unpacks the page that the file carries, and puts that in the report's place.

/** @type {Record<string, string>} */
const MEDIA_TYPES = { js: "text/javascript", wasm: "application/wasm", svg: "image/svg+xml" };

/** @param {string} name
 * @param {string} base64
 */
async function unpack(name, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const type = MEDIA_TYPES[name.replace(/^.*\./, "")] ?? "";
  return new Blob([await new Response(stream).arrayBuffer()], { type });
}

/** What stands for one of the page's links or scripts, now that there is no address to load it from.
 * @param {Element} original
 * @param {Blob} file
 */
async function standIn(original, file) {
  if (original.matches("link[rel=stylesheet]")) {
    return Object.assign(document.createElement("style"), { textContent: await file.text() });
  }
  // Workers import the bindings too, and from disk they may not read the page's blobs.
  const address = original.matches("link[rel=modulepreload]")
    ? `data:text/javascript,${encodeURIComponent(await file.text())}`
    : URL.createObjectURL(file);
  // A script that was parsed for another document would never run.
  if (original.matches("script"))
    return Object.assign(document.createElement("script"), { type: "module", src: address });
  original.setAttribute("href", address);
  if (original.matches("link[rel=preload]")) original.removeAttribute("rel");
  return original;
}

async function replaceReport() {
  /** @type {Record<string, string>} */
  const packed = JSON.parse(document.getElementById("carried-page")?.textContent ?? "");
  const index = await unpack("index.html", packed["index.html"] ?? "");
  const page = new DOMParser().parseFromString(await index.text(), "text/html");
  const head = [];
  for (const element of page.head.querySelectorAll("link[href], script[src]")) {
    const name = (element.getAttribute("href") ?? element.getAttribute("src") ?? "").replace("./", "");
    if (packed[name]) head.push(await standIn(element, await unpack(name, packed[name])));
  }
  // The example log is not carried.
  for (const element of page.querySelectorAll("[data-example], noscript")) element.remove();

  const { documentElement: root, body: report } = document;
  const headOfReport = [...document.head.children];
  const showReport = () => {
    document.head.replaceChildren(...headOfReport);
    document.body = report;
  };
  new MutationObserver(() => root.dataset.state === "unsupported" && showReport()).observe(root, { attributes: true });
  for (const element of head) if (element.matches("script")) element.addEventListener("error", showReport);
  page.body.append(...report.querySelectorAll("#carried-run, #carried-page"));
  document.body = page.body;
  document.querySelector("style")?.replaceWith(...head);
}

// If this fails, the report stays.
replaceReport().catch(console.warn);
