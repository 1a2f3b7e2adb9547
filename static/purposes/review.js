import { Picker } from "../review/picker.js";
import { start } from "../review/start.js";

start(Picker);
