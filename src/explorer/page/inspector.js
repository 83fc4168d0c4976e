// The inspector: the selected entity's values, live, and the handles that lead to it.
import {RESOURCES, app, edit, emit, indexOf, labelOf, look, on, poll, scan, select, selectPrevious} from "./app.js";
import {byId, grouped, iconButton, make, setText, setValue, showList, showOptions, toast} from "./dom.js";
import {Kind, bytesOf, firstLeaves, fromHex, handleOf, isNumber, leafAt, parse, spacedHex, textOf, toHex,
  typeName, types} from "./types.js";

const LEAVES_AT_FIRST = 48;
let shown = null; // the handle whose values are in the page
const targets = new Set(); // the handles in its fields
let targetNames = new Map(); // by handle; "" for no name, and null if it is not alive

export const entityLink = (handle, name) =>
  make("button.link", {title: `#${handle}`, onclick: () => select(handle)}, labelOf(handle, name));

/** Enter or leaving the field commits what was typed, and Escape drops it. Until someone types, it
 * follows the game even while it has the focus. Gives a function that sets what the game has. */
function makeEditable(input, commit) {
  let typed = false;
  let latest = "";
  const finish = () => {
    if (!typed) return;
    typed = !commit(input.value);
    input.ariaInvalid = typed;
  };
  const drop = () => {
    typed = input.ariaInvalid = false;
    input.value = latest;
  };
  input.addEventListener("input", () => (typed = true));
  input.addEventListener("blur", () => {
    finish();
    if (typed) drop();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter") finish();
    if (event.key === "Escape") drop();
  });
  return (text) => {
    latest = text;
    if (typed || input.value === text) return;
    const {selectionStart: start, selectionEnd: end, value: old} = input;
    input.value = text;
    if (document.activeElement !== input) return;
    if (start === 0 && end === old.length) input.select();
    else input.setSelectionRange(start, end);
  };
}

/** Gives [element, show(text)]. */
function makeEditor(leaf, commit) {
  if (leaf.kind === Kind.BOOL) {
    const box = make("input", {type: "checkbox", onchange: () => commit(String(box.checked))});
    return [box, (text) => (box.checked = text === "true")];
  }
  if (leaf.kind === Kind.ENUM && leaf.names?.enumerators && !leaf.names.flags) {
    const list = make("select", {onchange: () => commit(list.value)});
    const names = leaf.names.enumerators.map(([name]) => name);
    let last;
    return [list, (text) => {
      if (text !== last) showOptions(list, [...new Set([...names, text])].map((name) => [name, name]));
      // Setting it anew would move the highlight of a list that is open.
      if (text !== last || document.activeElement !== list) list.value = text;
      last = text;
    }];
  }
  const input = make("input", {spellcheck: false, autocomplete: "off"});
  return [input, makeEditable(input, commit)];
}

function makeField(entity, type, leaf) {
  const label = `${type.name}.${leaf.path}`;
  const [editor, show] = makeEditor(leaf, (text) => {
    try {
      edit("set", {entity, type: type.id, offset: leaf.offset, bytes: toHex(parse(leaf, text))});
      return true;
    } catch (error) {
      toast(`${label} takes ${error.message}.`);
      return false;
    }
  });
  editor.ariaLabel = label;
  let target = null;
  const targetName = make("span.target.clip");
  const action = leaf.kind === Kind.ENTITY ? iconButton("→", `Follow ${label}`, () => select(target))
    : isNumber(leaf) ? iconButton("∿", `Plot ${label} over time`, () =>
      emit("watch", {entity, name: byId("entity-name").value || null, type, leaf}))
      : "";
  return {
    element: make("div.field", {}, make("span.dim.clip", {title: leaf.path}, leaf.path), editor, action,
      leaf.kind === Kind.ENTITY ? targetName : ""),
    update({value}) {
      show(textOf(leaf, bytesOf(leaf, value)));
      editor[editor.type === "text" ? "readOnly" : "disabled"] = app.past !== null;
      if (leaf.kind !== Kind.ENTITY) return;
      target = handleOf(bytesOf(leaf, value));
      action.disabled = target === null;
      if (target !== null) targets.add(target);
      targetName.classList.toggle("dead", targetNames.get(target) === null);
      setText(targetName, targetNames.get(target) === null ? "not alive" : targetNames.get(target) ?? "");
    },
  };
}

function makeComponent(entity, type) {
  const traits = [type.local ? "local" : type.sparse && "sparse", type.owning && "owning", type.size === 0 && "tag"];
  const remove = iconButton("×", `Remove ${type.name}`, () => edit("remove", {entity, type: type.id}));
  const fields = make("div");
  const bytes = make("p.mono", {hidden: true});
  const note = make("p.dim", {hidden: true});
  let leaves = firstLeaves(type, LEAVES_AT_FIRST + 1);
  const more = make("button.link", {hidden: leaves.length <= LEAVES_AT_FIRST, onclick: () => {
    leaves = firstLeaves(type, 8192);
    more.hidden = true;
    emit("command");
  }}, "Show all fields");
  leaves = leaves.slice(0, LEAVES_AT_FIRST);
  return {
    element: make("div.component", {},
      make("div.head", {}, make("h3.clip", {title: type.name}, type.name),
        ...traits.filter(Boolean).map((trait) => make("span.chip", {}, trait)), make("span.gap"),
        entity === RESOURCES ? "" : remove),
      fields, bytes, more, note),
    update([, hex]) {
      const value = fromHex(hex);
      const present = leaves.filter((leaf) => leaf.offset + leaf.size <= value.length);
      showList(fields, present.map((leaf) => ({leaf, value})), ({leaf}) => leaf.offset,
        ({leaf}) => makeField(entity, type, leaf));
      remove.disabled = app.past !== null;
      bytes.hidden = type.size === 0 || type.fields !== undefined;
      setText(bytes, bytes.hidden ? "" : spacedHex(hex.slice(0, 128)) + (type.size > 64 ? " …" : ""));
      note.hidden = bytes.hidden && value.length === type.size;
      setText(note, !bytes.hidden ? "Describe this type to see and edit its fields."
        : note.hidden ? "" : `Only the first ${grouped(value.length)} of its ${grouped(type.size)} bytes are shown.`);
    },
  };
}

let showName;

function showEntity(handle, entity) {
  const isEntity = handle !== RESOURCES;
  const values = entity.values.filter(([id]) => types.byId.has(id));
  if (shown !== handle) showReferrers({referrers: [], count: null});
  shown = handle;
  targets.clear();
  showName(isEntity ? entity.name ?? "" : "Resources");
  byId("entity-name").readOnly = !isEntity || app.past !== null;
  setText(byId("entity-handle"), isEntity ? `#${handle}` : "");
  showList(byId("ancestors"), entity.ancestors.toReversed(), String, (link) => ({element: entityLink(...link)}));
  for (const id of ["entity-actions", "adding", "referred"]) byId(id).hidden = !isEntity;
  byId("entity-actions").disabled = byId("adding").disabled = app.past !== null;
  byId("entity-enabled").checked = !values.some(([id]) => typeName(id) === "fr.Disabled");
  showList(byId("components"), values, ([id]) => `${handle} ${id} ${JSON.stringify(types.byId.get(id).fields)}`,
    ([id]) => makeComponent(handle, types.byId.get(id)));
  byId("inspected").hidden = false;
  byId("inspected").classList.remove("absent");
  setText(byId("inspector-note"), isEntity || values.length > 0 ? "" : "The game has no resources.");
}

/** The last values stay, faded, as they are often what one wanted to see. */
function showAbsence(handle, reason) {
  setText(byId("inspector-note"), app.past === null ? reason : `In frame ${grouped(app.past)}: ${reason}`);
  byId("inspected").hidden = shown !== handle;
  byId("inspected").classList.add("absent");
  byId("entity-actions").disabled = byId("adding").disabled = true;
}

/** Gives whether there are any. */
async function loadTargetNames() {
  const handles = [...targets].filter((handle) => indexOf(handle) < 2 ** 31).slice(0, 64);
  if (handles.length === 0) return false;
  const rows = await look("rows", {indices: handles.map(indexOf)});
  targetNames = new Map(handles.map((handle, i) => [handle, rows[i]?.[0] === handle ? rows[i][1] ?? "" : null]));
  return true;
}

async function loadEntity() {
  const handle = app.selected;
  try {
    const entity = await look("entity", {entity: handle});
    if (handle !== app.selected) return;
    showEntity(handle, entity);
    emit("inspected", entity);
    if (await loadTargetNames() && handle === app.selected) showEntity(handle, entity);
  } catch (error) {
    if (error.status !== 404) throw error;
    if (handle !== app.selected) return;
    showAbsence(handle, error.message);
    emit("absent");
  }
}

function showReferrers({referrers, count}) {
  setText(byId("referrer-count"), count === null ? "…" : count === 0 ? "none"
    : count > referrers.length ? `${referrers.length} of ${grouped(count)}` : grouped(count));
  showList(byId("referrers"), referrers, String, ([holder, name, type, offset]) => ({
    element: make("div.referrer", {}, entityLink(holder, name),
      make("span.dim.clip", {}, `${typeName(type)}.${leafAt(types.byId.get(type), offset)?.path ?? offset}`)),
  }));
}

async function loadReferrers() {
  const handle = app.selected;
  const found = await scan("referrers", {entity: handle});
  if (handle === shown) showReferrers(found);
}

const hasEntity = () => app.selected !== null && app.selected !== RESOURCES;

export async function cloneSelected() {
  const copy = hasEntity() && await edit("clone", {entity: app.selected});
  if (copy) select(copy);
}

export function destroySelected() {
  if (hasEntity()) edit("destroy", {entity: app.selected});
}

async function addComponent() {
  const input = byId("add-type");
  const type = types.byName.get(input.value.trim());
  if (!type) toast(input.value.trim() === "" ? "Type the name of a component." : `No type is named ${input.value}.`);
  else if (await edit("add", {entity: shown, type: type.id}) !== undefined) input.value = "";
}

export function startInspector() {
  setText(byId("inspector-note"), "Select an entity in the tree or the plot.");
  showName = makeEditable(byId("entity-name"), (name) => Boolean(edit("rename", {entity: shown, name})));
  byId("back").onclick = selectPrevious;
  byId("clone").onclick = cloneSelected;
  byId("destroy").onclick = destroySelected;
  byId("entity-enabled").onchange = (event) => edit("enable", {entity: shown, on: Number(event.target.checked)});
  byId("add").onclick = addComponent;
  byId("add-type").onkeydown = (event) => {
    if (event.key === "Enter") addComponent();
  };
  const canAdd = (type) => !type.name.startsWith("fr.") && !type.unregistered;
  const offerTypes = () =>
    showOptions(byId("addable"), [...types.byId.values()].filter(canAdd).map(({name}) => [name]));
  offerTypes();
  on("types", offerTypes);
  on("select", () => setValue(byId("add-type"), ""));
  const inView = () => app.tab !== "systems" && app.selected !== null;
  poll(loadEntity, {every: 100, after: "select world types command", when: inView, whilePaused: false});
  let asked = null;
  const refresh = poll(loadReferrers, {every: 1500, after: "world", when: () => inView() && hasEntity(), whilePaused: false});
  on("inspected", () => {
    if (asked !== shown) refresh();
    asked = shown;
  });
}
