import { chatOn } from './chat.ts'
import { checkScreen, expect, test } from './harness/index.ts'

test('a command runs in a card, takes input, and goes to the agent only on a tap', async ({ page, fake }) => {
  const chat = chatOn(page)
  const { id, path } = await fake.session({ title: 'Release' })
  await fake.open(page, path)
  const card = (command: string) => chat.group(`Command: ${command}`).last()
  const press = (command: string, name: string) => card(command).getByRole('button', { name, exact: true }).click()
  async function run(command: string) {
    await chat.message.fill(`!${command}`)
    await chat.button('Run').click()
    await expect(chat.message).toHaveValue('')
  }

  await chat.message.fill('!')
  await chat.button('Run').click()
  await expect(page.getByText('The command is empty.')).toBeVisible()
  await expect(chat.message).toHaveValue('!')

  const asks = String.raw`printf '\033[32mok\033[0m <b>Name?</b> '; read name; echo "Hello $name"; exit 3`
  await run(asks)
  const output = card(asks).getByRole('group', { name: 'Output' })
  await expect(output).toHaveText('ok <b>Name?</b>')
  await expect(output.locator('.green')).toHaveText('ok')
  await card(asks).getByRole('textbox', { name: 'Input' }).fill('Ada')
  await checkScreen(page, 'command-running')
  await press(asks, 'Enter')
  await expect(card(asks).getByRole('status')).toContainText('Exit 3')
  await expect(output).toContainText('Hello Ada')
  const state = await fake.api.GET('/api/v1/sessions/{id}', { params: { path: { id } } })
  expect(state.data?.turn).toBeUndefined()

  await press(asks, 'Run again')
  await expect(card(asks).getByRole('status')).toContainText('Running')
  await press(asks, 'Stop the command')
  await expect(card(asks).getByRole('status')).toContainText('Stopped')

  await run('seq 200000')
  await expect(card('seq 200000').getByText('200000', { exact: true })).toBeInViewport()
  await page.reload()
  await expect(card('seq 200000').getByRole('status')).toContainText('Exit 0')
  await checkScreen(page, 'command-finished')
  await press('seq 200000', 'Show from the beginning')
  await expect(card('seq 200000').getByText('1', { exact: true })).toBeVisible()
  await press('seq 200000', 'Show only the end')

  await run('echo Listening; sleep 600')
  await expect(card('echo Listening; sleep 600').getByText('Listening', { exact: true })).toBeVisible()
  await press('echo Listening; sleep 600', 'Send to agent')
  await expect(chat.conversation.getByText('It is still running. Its output:')).toBeVisible()
  await chat.group('Still running: echo Listening; sleep 600').getByRole('button').click()
  await expect(card('echo Listening; sleep 600').getByRole('status')).toContainText('Stopped')
})
