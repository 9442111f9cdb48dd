// The Timeline view.

import { $, fill } from "./dom.js";
import { keepUp, showExplorer } from "./explore.js";
import { addView } from "./views.js";

addView("timeline", "Timeline", { show: () => showExplorer(), follow: keepUp, clear: () => fill($("records")) });
