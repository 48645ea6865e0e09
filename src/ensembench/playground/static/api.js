/** The server's answer. A failure is an answer too: `{problem: words}`. */
export async function ask(route, question, signal) {
  const headers = { "Content-Type": "application/json" };
  const options = question && { method: "POST", headers, body: JSON.stringify(question), signal };
  try {
    return await (await fetch(`api/${route}`, options)).json();
  } catch {
    if (signal?.aborted) return { superseded: true };
    return { problem: "ensembench draw has stopped. You can still paint, and save your points." };
  }
}
