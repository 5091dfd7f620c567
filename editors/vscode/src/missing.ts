// Says that the program does not run, for as long as that is so.

import { commands, env, ProgressLocation, window } from "vscode";

import { program } from "./settings";

/** `tiller.path` belongs to the machine that runs the program, whose settings have their own tab. */
export function openPathSetting(): Thenable<unknown> {
  const tab = env.remoteName ? "openRemoteSettings" : "openSettings";
  return commands.executeCommand(`workbench.action.${tab}`, { query: "tiller.path" });
}

export class MissingProgram {
  clear = (): void => undefined;

  /** A progress notification is the only kind that an extension can take back. */
  report(): void {
    const tried = program().replaceAll("](", "] (");
    const title =
      `The program "${tried}" does not run: install tiller, or give its full path in ` +
      "[tiller.path](command:tiller.openPathSetting).";
    const options = { location: ProgressLocation.Notification, title, cancellable: true };
    void window.withProgress(
      options,
      (_, dismissed) =>
        new Promise<void>((resolve) => {
          this.clear = resolve;
          dismissed.onCancellationRequested(this.clear);
        }),
    );
  }
}
