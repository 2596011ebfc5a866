import { checkScreen, expect, test } from './harness/index.ts'

test('an ACP agent is added from a preset, corrected and removed', async ({ page, fake }) => {
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const command = page.getByLabel('Command')
  await fake.open(page, '/app/m/local/agents')

  await button(/^Kimi/).click()
  await expect(command).toHaveValue('kimi acp')
  await command.fill('kimi acp | tee log')
  await button('Add').click()
  await expect(page.getByRole('dialog')).toContainText('The command cannot be read')
  await checkScreen(page, 'agent-sheet')

  await command.fill('/no/such/kimi acp')
  await button('Add').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  await expect(button(/^Kimi/)).toContainText('not installed')
  await checkScreen(page, 'agents')

  await button(/^Kimi/).click()
  await command.fill('true acp')
  await button('Save').click()
  await expect(button(/^Kimi/)).toContainText('true acp')
  const { id } = await fake.session({ agent: 'kimi' })
  expect((await fake.state(id)).spec.agent).toBe('kimi')

  await button(/^Kimi/).click()
  await button('Remove').click()
  await button('Remove it').click()
  await expect(button(/^Kimi/)).toContainText('kimi acp')
  await expect(page.getByRole('heading', { name: 'Added' })).toBeHidden()
})
