// The entry point from GNOME 45 on, where an extension is a module.
import * as Keyboard from "resource:///org/gnome/shell/misc/keyboardManager.js";
import * as Main from "resource:///org/gnome/shell/ui/main.js";

import { Service } from "./service.js";

export default class {
  enable() {
    this.service = new Service(Main, Keyboard);
  }

  disable() {
    this.service?.destroy();
    this.service = undefined;
  }
}
