// The status bar item.

import { StatusBarAlignment, ThemeColor, window } from "vscode";
import type { ProgressToken } from "vscode-languageclient";

export class Status {
  private readonly item = window.createStatusBarItem("tiller", StatusBarAlignment.Right);
  private readonly jobs = new Set<ProgressToken>();

  constructor() {
    this.item.name = "tiller";
  }

  setRunning(isRunning: boolean): void {
    this.jobs.clear();
    if (isRunning) {
      this.showJobs();
    } else {
      this.show("error", "tiller is not running. Click to start it.", "tiller.restart");
    }
    this.item.backgroundColor = isRunning
      ? undefined
      : new ThemeColor("statusBarItem.errorBackground");
  }

  setWorking(job: ProgressToken, isWorking: boolean): void {
    this.jobs[isWorking ? "add" : "delete"](job);
    this.showJobs();
  }

  dispose(): void {
    this.item.dispose();
  }

  private showJobs(): void {
    if (this.jobs.size > 0) {
      this.show("debug-stop", "tiller is working. Click to cancel.", "tiller.cancel");
    } else {
      this.show("compass", "tiller is ready. Click for its commands.", "tiller.commands");
    }
  }

  private show(icon: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text: `$(${icon}) tiller`, tooltip, command });
    this.item.show();
  }
}
