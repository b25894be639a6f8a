import "./thumbnails.js";
import { find } from "../common/dom.js";

find("#print", HTMLButtonElement).onclick = () => print();
