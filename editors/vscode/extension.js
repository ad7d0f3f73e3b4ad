// Starts `ublc lsp` when the first UBL file is opened, and `ublc dap` for each debugging session.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("ubl").get("command", "ublc");
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("ubl", {
      createDebugAdapterDescriptor: ({ workspaceFolder }) =>
        new vscode.DebugAdapterExecutable(command, ["dap"], { cwd: workspaceFolder?.uri.fsPath }),
    }),
    vscode.debug.registerDebugConfigurationProvider("ubl", {
      // F5 with no launch.json gives an empty configuration, and then debugs the open file.
      resolveDebugConfiguration(_, configuration) {
        const program = vscode.window.activeTextEditor?.document.fileName;
        const usual = { type: "ubl", request: "launch", name: "Debug this file", program };
        return configuration.type ? configuration : { ...configuration, ...usual };
      },
    }),
  );
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "ubl" }));
  const client = new LanguageClient("ubl", "UBL", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(client);
  await client.start().catch(() => {
    vscode.window.showErrorMessage(
      `"${command} lsp" did not start. Put ublc on the PATH, or give its path in the setting ubl.command.`,
    );
  });
};
