import { start } from "../../review/start.js";
import { Verdict } from "./verdict.js";

start(Verdict);
