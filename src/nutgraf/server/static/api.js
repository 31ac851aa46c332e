// Calls to the server. URLs are relative, so the page also works under a proxy's prefix.

const MAX_ATTEMPTS = 3;

let token = null; // Kept in memory only.

export function useToken(value) {
  token = value;
}

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Summarize a string or a File, waiting a little for a busy server. */
export async function summarize(source, settings) {
  for (let attempt = 1; ; attempt++) {
    const response = await post(source, { ...settings, include_document: true }).catch(() => {
      throw new Refusal("The server cannot be reached.");
    });
    if (response.ok) return response.json();
    if (response.status !== 503 || attempt === MAX_ATTEMPTS) throw await refusalOf(response);
    const seconds = Number(response.headers.get("Retry-After")) || 1;
    await new Promise((resume) => setTimeout(resume, 1000 * seconds));
  }
}

function post(source, settings) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (source instanceof File) {
    const body = new FormData();
    for (const field of Object.entries({ ...settings, file: source })) body.append(...field);
    return fetch("v1/summarize/file", { method: "POST", headers, body });
  }
  headers["Content-Type"] = "application/json";
  const body = JSON.stringify({ ...settings, text: source });
  return fetch("v1/summarize", { method: "POST", headers, body });
}

async function refusalOf(response) {
  const { status } = response;
  if (status === 401) {
    return new Refusal(token ? "That token is wrong." : "This server needs a token.", status);
  }
  // A proxy's refusal may not be JSON.
  const { error } = await response.json().catch(() => ({}));
  return new Refusal(`Could not summarize: ${error ?? `the server answered ${status}`}.`, status);
}
