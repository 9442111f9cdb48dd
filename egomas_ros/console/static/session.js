// Signing in and out.

import { call } from "./api.js";
import { $, capital, fill } from "./dom.js";

const WRONG = "That token was not accepted.";

async function signIn(event) {
  event.preventDefault();
  const token = $("token").value.trim();
  fill($("refused"));
  // No token has other characters, and a browser would not send them.
  if (!/^[ -~]+$/.test(token)) return fill($("refused"), WRONG);
  try {
    await call("session", {}, { method: "POST", headers: { Authorization: `Bearer ${token}` } });
  } catch (error) {
    const unchecked = `${capital(error.message)}, so the token was not checked. Try again.`;
    return fill($("refused"), error.status === 401 ? WRONG : unchecked);
  }
  $("token").value = "";
  dispatchEvent(new Event("changed"));
}

async function signOut() {
  try {
    await call("session", {}, { method: "DELETE" });
  } catch (error) {
    const failed = `You are still signed in: ${error.message}.`;
    if (error.status !== 401) return (fill($("still-in"), failed).hidden = false);
  }
  location.reload(); // Nothing that the page has read may stay in it.
}

$("sign-in").onsubmit = signIn;
$("sign-out").onclick = signOut;
