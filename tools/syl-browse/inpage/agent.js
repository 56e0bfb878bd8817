// The script's root. The driver can call whatever a module exports, with JSON unless that says otherwise.
import "./cells.js";
import { arm } from "./changes.js";
import "./drop.js";
import "./fields.js";
import "./guard.js";
import "./late.js";
import "./markdown.js";
import "./outline.js";
import "./pieces.js";
import "./pressed.js";
import "./scroll.js";
import "./selection.js";
import "./selector.js";
import "./storage.js";
import "./view.js";

arm();
