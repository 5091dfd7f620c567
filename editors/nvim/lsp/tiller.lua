-- With no root, one server serves every project, and so holds one copy of the model.

---@type vim.lsp.Config
return {
  cmd = { 'tiller', 'lsp' },
  filetypes = { 'lean' },
  -- The server drops stale work at each change, so it should hear of one at once.
  flags = { debounce_text_changes = 0 },
  -- The server names this command in place of asking at the first run.
  capabilities = { experimental = { tillerCommand = ':Tiller' } },
  handlers = {
    ['window/showMessage'] = require('tiller.messages').show,
    ['window/showMessageRequest'] = require('tiller.messages').ask,
    ['workspace/applyEdit'] = require('tiller.edit').apply,
    ['tiller/completionsImproved'] = require('tiller.ghost_text').refresh,
  },
}
