// The place that a key or the palette means.

import { window, workspace } from "vscode";
import type { TextDocumentPositionParams } from "vscode-languageclient";

export function cursor(): TextDocumentPositionParams | undefined {
  const editors = [window.activeTextEditor, ...window.visibleTextEditors];
  const editor = editors.find((each) => each?.document.languageId === "lean4");
  // The walkthrough may fill the window, and its commands need only a project.
  const uri = editor?.document.uri ?? workspace.workspaceFolders?.at(0)?.uri;
  const { line, character } = editor?.selection.active ?? { line: 0, character: 0 };
  return uri && { textDocument: { uri: uri.toString() }, position: { line, character } };
}
