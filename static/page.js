// What every page does: say when the server is away or fails, and keep polling out of people's way.

const offline = document.getElementById("offline");
document.addEventListener("htmx:sendError", () => (offline.hidden = false));
document.addEventListener("htmx:afterOnLoad", () => (offline.hidden = true));

const isPoll = ({ detail }) => detail.requestConfig.elt.getAttribute("hx-trigger")?.includes("every");

const failed = document.getElementById("failed");
const NO_CAUSE = failed.textContent;
document.addEventListener("htmx:afterRequest", (event) => {
  if (isPoll(event)) return;
  const { xhr } = event.detail;
  const hasCause = xhr.status >= 400 && xhr.getResponseHeader("Content-Type") === "application/json";
  failed.textContent = hasCause ? JSON.parse(xhr.responseText).detail : NO_CAUSE;
  failed.hidden = xhr.status < 400;
});

document.addEventListener("htmx:beforeRequest", (event) => {
  if (isPoll(event) && document.hidden) event.preventDefault();
});

// A button that is replaced between the press and the release gets no click. The next poll makes up for this one.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (isPoll(event) && document.body.matches(":active")) event.detail.shouldSwap = false;
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
});

// Answers that the review screen has not sent yet, under gainsay:PROJECT:CREATED:USER:action:…
const unsentBy = (user) => Object.keys(localStorage).map((name) => name.split(":")).filter((parts) => parts[4] === "action" && (!user || parts[3] === user));
const unsent = document.getElementById("unsent");
const { user, projects } = unsent.dataset;
const answers = (count) => `${count} answer${count === 1 ? "" : "s"} given in this browser ${count === 1 ? "has" : "have"} not been saved yet.`;
const [[, project] = []] = unsentBy(user);
if (project && !document.getElementById("screen")) {
  const link = Object.assign(document.createElement("a"), { href: `${projects}projects/${project}/review`, textContent: "Open the review screen to send them." });
  unsent.append(`${answers(unsentBy(user).length)} `, user ? link : "Sign in as the same person, and open the review screen to send them.");
  unsent.hidden = false;
}
document.getElementById("sign-out")?.addEventListener("submit", (event) => {
  const count = unsentBy(user).length;
  if (count && !confirm(`${answers(count)} They stay here until you sign in again. Sign out anyway?`)) event.preventDefault();
});
