// Starts `ublc lsp` when the first UBL file is opened.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("ubl").get("command", "ublc");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "ubl" }));
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.ubl");
  const client = new LanguageClient(
    "ubl",
    "UBL",
    { command, args: ["lsp"] },
    { documentSelector, synchronize: { fileEvents } },
  );
  context.subscriptions.push(fileEvents, client);
  await client.start().catch(() => {
    vscode.window.showErrorMessage(
      `"${command} lsp" did not start. Put ublc on the PATH, or give its path in the setting ubl.command.`,
    );
  });
};
