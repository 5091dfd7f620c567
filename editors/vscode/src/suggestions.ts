// Completions, offered so that no key does anything else than it would without tiller.
//
// VS Code opens its menu at each word, and Enter takes the first item. So tiller's items are in
// the menu only when the user opens it after a space, and then below a heading.

import {
  commands,
  CompletionItem,
  CompletionItemKind,
  InlineCompletionTriggerKind,
  Range,
  workspace,
  type Position,
  type TextDocument,
} from "vscode";
import type { Middleware, TextDocumentPositionParams } from "vscode-languageclient";

import { cursor } from "./cursor";
import { wantsGhostText } from "./settings";

function isInWord(document: TextDocument, position: Position): boolean {
  return /\S$/.test(document.lineAt(position).text.slice(0, position.character));
}

/** With this setting, ghost text in a word would keep Lean's menu shut. */
function ghostTextHidesMenu(document: TextDocument): boolean {
  const setting = workspace.getConfiguration("editor", document).get("quickSuggestions");
  return JSON.stringify(setting).includes("offWhenInlineCompletions");
}

/** The items under a heading that inserts nothing. None of them matches once more is typed. */
function withHeading(items: CompletionItem[], typed: string, range: Range): CompletionItem[] {
  const heading = new CompletionItem("tiller: tactics that Lean has run", CompletionItemKind.Issue);
  Object.assign(heading, { insertText: typed, range, preselect: true });
  return [heading, ...items].map((item, rank) =>
    Object.assign(item, { filterText: typed || " ", sortText: ` ${String(1000 + rank)}` }),
  );
}

function listed<Item>(answer: Item[] | { items: Item[] } | null | undefined): Item[] {
  return Array.isArray(answer) ? answer : (answer?.items ?? []);
}

export class Suggestions {
  /** VS Code shows the first ghost text that comes, and cancels the requests for the others. */
  private isOursShown = false;
  private isRefreshing = false;

  readonly middleware: Middleware = {
    provideCompletionItem: async (document, position, context, token, next) => {
      if (isInWord(document, position)) {
        return undefined;
      }
      const items = listed(await next(document, position, context, token));
      const replaced = items.at(0)?.range;
      const typed = replaced instanceof Range && replaced.with({ end: position });
      if (!typed) {
        return undefined;
      }
      // VS Code would select the item that the ghost text shows, and not the heading.
      await commands.executeCommand("editor.action.inlineSuggest.hide");
      return withHeading(items, document.getText(typed), typed);
    },

    provideInlineCompletionItems: async (document, position, context, token, next) => {
      const triggerKind = this.isRefreshing
        ? InlineCompletionTriggerKind.Automatic
        : context.triggerKind;
      this.isRefreshing = this.isOursShown = false;
      if (!wantsGhostText() || (isInWord(document, position) && ghostTextHidesMenu(document))) {
        return undefined;
      }
      const answer = await next(document, position, { ...context, triggerKind }, token);
      const hasRaced = context.triggerKind === InlineCompletionTriggerKind.Automatic;
      this.isOursShown = hasRaced && listed(answer).length > 0 && !token.isCancellationRequested;
      return answer;
    },
  };

  /** Asks again. VS Code keeps what it shows, so ours is hidden first, but never another's. */
  readonly refresh = async ({ textDocument, position }: TextDocumentPositionParams) => {
    const now = cursor();
    const isStillThere =
      now?.textDocument.uri === textDocument.uri &&
      now.position.line === position.line &&
      now.position.character === position.character;
    if (isStillThere) {
      if (this.isOursShown) {
        await commands.executeCommand("editor.action.inlineSuggest.hide");
      }
      this.isRefreshing = true;
      await commands.executeCommand("editor.action.inlineSuggest.trigger");
    }
  };
}
