-- Puts a proof into its buffer.

local M = {}

---@param buffer integer
local function close_undo_step(buffer)
  vim.api.nvim_buf_call(buffer, function()
    vim.go.undolevels = vim.go.undolevels
  end)
end

--- Neovim's own handler applies a stale edit of version 0, and says it applied those that it skips.
---@param params lsp.ApplyWorkspaceEditParams
---@param context lsp.HandlerContext
---@return lsp.ApplyWorkspaceEditResult
function M.apply(_, params, context)
  local change = params.edit.documentChanges[1]
  local buffer = vim.uri_to_bufnr(change.textDocument.uri)
  local is_as_checked = vim.lsp.buf_is_attached(buffer, context.client_id)
    and vim.lsp.util.buf_versions[buffer] == change.textDocument.version
  if not (is_as_checked and vim.bo[buffer].modifiable) then
    return { applied = false }
  end
  close_undo_step(buffer)
  vim.lsp.util.apply_text_edits(change.edits, buffer, 'utf-16')
  close_undo_step(buffer)
  return { applied = true }
end

return M
