// Names and messages come from strangers' files, so they reach the page through textContent only.
const $ = (id) => document.getElementById(id);
const DOWNLOADS = {
  srt: "Subtitles (SRT)", vtt: "WebVTT", ass: "ASS", txt: "Text", md: "Notes", csv: "Spreadsheet",
  json: "JSON", html: "Report",
};
const POLL_MS = 500, RETRY_MS = 3000;
let about, shown;

// This browser's own jobs, so that a reload finds them again.
const remembered = () => JSON.parse(localStorage.getItem("vidtext-jobs") ?? "[]");
const remember = (ids) => localStorage.setItem("vidtext-jobs", JSON.stringify(ids));
const forget = (id) => remember(remembered().filter((other) => other !== id));
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const report = (error) => { $("notice").textContent = error.message; };

// XMLHttpRequest, because fetch does not tell how far an upload has come.
function call(method, path, { body, type = "json", onSend } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(), token = sessionStorage.getItem("vidtext-token");
    const fail = (message) => reject(Object.assign(new Error(message), { status: request.status }));
    request.open(method, path);
    request.responseType = "blob";
    if (token) request.setRequestHeader("Authorization", `Bearer ${token}`);
    request.onerror = () => fail("The service cannot be reached.");
    request.onabort = () => fail("Cancelled.");
    request.onload = async () => {
      if (request.status < 300 && type === "blob") {
        return resolve({ file: request.response, notice: request.getResponseHeader("Vidtext-Notice") });
      }
      const answer = await request.response.text().then(JSON.parse).catch(() => ({}));
      if (request.status < 300) resolve(answer);
      else fail(answer.detail ?? `The service answered with status ${request.status}.`);
    };
    onSend?.(request);
    request.send(body);
  });
}

class Row {
  constructor(name) {
    this.element = $("job").content.firstElementChild.cloneNode(true);
    [this.name, this.button, this.bar, this.state] = this.element.children;
    this.name.textContent = this.name.title = name;
    this.name.onclick = () => this.open().catch(report);
    this.button.onclick = () => this.remove().catch(report);
    this.show("Loading", null);
    $("jobs").prepend(this.element);
  }

  // progress: a share, null while it is unknown, or undefined once the job has ended.
  show(state, progress, mark = "") {
    this.state.textContent = state;
    this.element.className = mark;
    this.bar.hidden = progress === undefined;
    if (typeof progress === "number") this.bar.value = progress;
    else this.bar.removeAttribute("value");
    this.button.textContent = this.bar.hidden ? "Remove" : "Cancel";
    this.name.disabled = this.job?.status !== "done";
  }

  async upload(file) {
    const body = new FormData(), limit = about.limits.job_size;
    body.append("file", file);
    const onSend = (request) => {
      this.request = request;
      request.upload.onprogress = (sent) => this.show("Uploading", sent.loaded / sent.total);
    };
    try {
      if (file.size > limit * 1e6) throw new Error(`The file is over the limit of ${limit} MB.`);
      this.id = (await call("POST", "v1/jobs?preview=true", { body, onSend })).id;
    } catch (error) {
      return this.show(error.message, undefined, "failed");
    }
    remember([...remembered(), this.id]);
    await this.follow();
  }

  async follow() {
    while (this.element.isConnected) {
      try {
        this.job = await call("GET", `v1/jobs/${this.id}`);
      } catch (error) {
        if (error.status === 404) return this.drop();
        this.show(`${error.message} Trying again.`, null);
        await sleep(RETRY_MS);
        continue;
      }
      const { name, status, progress, lines, unread, complete, error } = this.job;
      this.name.textContent = this.name.title = name;
      if (status === "done") {
        const found = `${lines} ${lines === 1 ? "line" : "lines"} found${unread ? `, ${unread} unread` : ""}`;
        if (complete) this.show(found);
        else this.show(`${found}, but part of the file was not read`, undefined, "incomplete");
        return shown ? undefined : this.open();
      }
      if (status === "failed") return this.show(error, undefined, "failed");
      if (status === "cancelled") return this.show("Cancelled");
      if (status === "queued") this.show("Waiting its turn", 0);
      else if (progress >= 0.99) this.show("Making the report", null);
      else this.show(`Reading${progress === null ? "" : `: ${Math.round(100 * progress)}%`}`, progress);
      await sleep(POLL_MS);
    }
  }

  result(format) {
    return call("GET", `v1/jobs/${this.id}/result?format=${format}&partial=true`, { type: "blob" });
  }

  async open() {
    present(this);
    const { file } = await this.result("html");
    if (shown !== this) return;
    $("report").src = URL.createObjectURL(file);
    $("report").hidden = false;
  }

  async download(format) {
    const { file, notice } = await this.result(format), link = document.createElement("a");
    $("notice").textContent = notice ? `${this.job.name}: ${notice}.` : "";
    const stem = this.job.name.replace(/\.[^.]*$/, "") + (this.job.complete ? "" : ".partial");
    // Typed as bytes, so that the browser keeps the extension.
    link.href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
    link.download = stem + about.formats[format];
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  async remove() {
    this.request?.abort();
    if (this.id) await call("DELETE", `v1/jobs/${this.id}`).catch((error) => {
      if (error.status !== 404) throw error;
    });
    this.drop();
  }

  drop() {
    forget(this.id);
    this.element.remove();
    if (shown === this) present(undefined);
  }
}

function present(row) {
  shown?.element.classList.remove("shown");
  shown = row;
  shown?.element.classList.add("shown");
  URL.revokeObjectURL($("report").src);
  $("report").removeAttribute("src");
  $("report").hidden = true;
  $("downloads").hidden = !row;
  $("welcome").hidden = Boolean(row);
  $("notice").textContent = "";
}

function upload(files) {
  if (!about || !files.length) return;
  present(undefined);  // The first of these to finish is shown.
  for (const file of files) new Row(file.name).upload(file).catch(report);
}

async function begin() {
  try {
    about = await call("GET", "v1/about");
  } catch (error) {
    $("login").hidden = error.status !== 401;
    if (error.status !== 401) report(error);
    else if (sessionStorage.getItem("vidtext-token")) report(new Error("That token is wrong."));
    return;
  }
  $("login").hidden = true;
  $("drop").hidden = false;
  $("notice").textContent = "";
  const hours = about.limits.job_age / 3600;
  const kept = hours >= 48 ? `${Math.round(hours / 24)} days` : `${Number(hours.toFixed(2))} h`;
  $("keeping").textContent =
    `An upload is deleted once it is read. Its report, with a small copy of the video, stays for ${kept} or until you remove it.`;
  for (const [format, label] of Object.entries(DOWNLOADS)) {
    if (!about.formats[format]) continue;
    const button = $("downloads").appendChild(document.createElement("button"));
    button.textContent = label;
    button.onclick = () => shown.download(format).catch(report);
  }
  const rows = remembered().map((id) => Object.assign(new Row(""), { id }));
  for (const row of rows.reverse()) row.follow().catch(report);
}

$("login").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("vidtext-token", $("token").value.trim());
  begin();
};
$("files").onchange = ({ target }) => {
  upload([...target.files]);
  target.value = "";
};
document.ondragover = (event) => {
  event.preventDefault();
  document.body.className = "dragging";
};
document.ondragleave = () => { document.body.className = ""; };
document.ondrop = (event) => {
  event.preventDefault();
  document.body.className = "";
  upload([...event.dataTransfer.files]);
};
begin();
