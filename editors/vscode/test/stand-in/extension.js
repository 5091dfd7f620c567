const { CompletionItem, IndentAction, InlineCompletionItem, languages } = require("vscode");

const TACTICS = "apply cases constructor exact induction intro omega rfl rw simp simp_all";
const NAMES = "List List.length Nat Nat.succ";

/** Tactics at the start of a line, and else names. Lean has none to offer for a new name, nor in a comment. */
function provideCompletionItems(document, position) {
  const before = document.lineAt(position).text.slice(0, position.character);
  if (/\b(intro|with|have|fun|theorem)\b|\||--/.test(before) && !before.includes("=>")) {
    return [];
  }
  const locals = document.getText().match(/(?<=\()h\w*/g) ?? [];
  const words = /^\s*\w*$/.test(before) ? TACTICS.split(" ") : [...NAMES.split(" "), ...locals];
  return words.map((word) => new CompletionItem(word));
}

function provideInlineCompletionItems(document) {
  return document.fileName.endsWith("Rival.lean") ? [new InlineCompletionItem("rival")] : [];
}

exports.activate = () => {
  const action = { indentAction: IndentAction.Indent };
  languages.setLanguageConfiguration("lean4", { onEnterRules: [{ beforeText: /^\s*· /, action }] });
  languages.registerCompletionItemProvider("lean4", { provideCompletionItems }, ".");
  languages.registerInlineCompletionItemProvider("lean4", { provideInlineCompletionItems });
};
