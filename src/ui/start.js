// Starts the WebAssembly module, in the page or in a worker. In the page it also catches files, which may come first.

/**
 * What the user gave the page. `intake.rs` reads it.
 * @typedef {{ files?: File[], folders?: FileSystemEntry[], text?: string, intent?: string, example?: string }} Offer
 */

/** What a drop or paste holds is readable only during its event.
 * @param {DataTransfer} transfer
 * @returns {Offer}
 */
function offerOf(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  const folders = entries.flatMap((entry) => (entry?.isDirectory ? [entry] : []));
  return { files: [...transfer.files], folders, text: transfer.getData("text/plain") };
}

/** @param {Event} event */
function isTyping({ target }) {
  return target instanceof Element && target.matches("input:not([type=checkbox], [type=file]), textarea, select");
}

/** @param {(offer: Offer) => void} offer */
function catchOffers(offer) {
  /** @param {boolean} isDragging */
  const showDragging = (isDragging) => document.querySelector("main")?.classList.toggle("dragging", isDragging);
  addEventListener("dragover", (event) => {
    event.preventDefault();
    showDragging(event.dataTransfer?.types.includes("Files") ?? false);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || showDragging(false));
  addEventListener("drop", (event) => {
    showDragging(false);
    if (event.dataTransfer && (event.dataTransfer.files.length > 0 || !isTyping(event))) {
      event.preventDefault();
      offer(offerOf(event.dataTransfer));
    }
  });
  addEventListener("paste", (event) => event.clipboardData && !isTyping(event) && offer(offerOf(event.clipboardData)));
  for (const picker of document.querySelectorAll("input")) {
    const take = () => {
      if (picker.files?.length) offer({ files: [...picker.files], intent: picker.dataset.intent });
      // Otherwise the same file could not be picked twice.
      picker.value = "";
    };
    picker.addEventListener("change", take);
    take();
  }
  for (const button of document.querySelectorAll("button")) {
    const { example, picker } = button.dataset;
    if (example) button.addEventListener("click", () => offer({ example }));
    if (picker) button.addEventListener("click", () => document.getElementById(picker)?.click());
  }
}

/** @param {Response} response */
async function gzippedBase64(response) {
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const gzipped = await new Response(response.body?.pipeThrough(new CompressionStream("gzip"))).blob();
  const reader = new FileReader();
  await new Promise((resolve) => Object.assign(reader, { onloadend: resolve }).readAsDataURL(gzipped));
  return String(reader.result).replace(/^.*,/, "");
}

/** The page's own files, as an HTML export carries them. `one_file.js` unpacks them. */
async function packPage() {
  const carried = document.getElementById("carried-page");
  if (carried) return carried.textContent;
  const index = await fetch(location.href);
  const { head } = new DOMParser().parseFromString(await index.clone().text(), "text/html");
  const files = { "index.html": await gzippedBase64(index) };
  for (const element of head.querySelectorAll("link[href], script[src]")) {
    const address = element.getAttribute("href") ?? element.getAttribute("src") ?? "";
    // A host may add scripts of its own.
    if (address.startsWith("./"))
      Object.assign(files, { [address.slice(2)]: await gzippedBase64(await fetch(address)) });
  }
  return JSON.stringify(files);
}

async function startPage() {
  const { dataset } = document.documentElement;
  /** @type {Offer[]} */
  const kept = [];
  /** @type {(offer: Offer) => void} */
  let take = (offer) => {
    kept.push(offer);
    dataset.state ??= "waiting";
  };
  catchOffers((offer) => take(offer));
  /** @param {(offer: Offer) => void} taker */
  const takeOffers = (taker) => {
    take = taker;
    for (const offer of kept.splice(0)) take(offer);
  };
  Object.assign(window, { takeOffers, packPage });

  // Trunk writes these two links, with the hashed names.
  const [bindings, module] = ["link[rel=modulepreload]", "link[type='application/wasm']"].map(
    (selector) => /** @type {HTMLLinkElement} */ (document.querySelector(selector)).href,
  );
  try {
    await (await import(String(bindings))).default({ module_or_path: module });
  } catch {
    if (dataset.state !== "crashed") dataset.state = "unsupported";
  }
}

/** The first message brings the module, which then sets its own handler. A job may come in between. */
function startWorker() {
  self.onunhandledrejection = (event) => reportError(event.reason);
  self.onmessage = async ({ data: { bindings, module } }) => {
    /** @type {MessageEvent[]} */
    const jobs = [];
    self.onmessage = (job) => jobs.push(job);
    (await import(bindings)).initSync({ module });
    for (const job of jobs) self.onmessage(job);
  };
}

// Workers run this file as a classic script, so it can have no `import` statement.
if (self.document) startPage();
else startWorker();
