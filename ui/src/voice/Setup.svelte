<!-- @component Explains and chooses what transcribes speech on one machine. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { call } from '$lib/api/client'
  import type { Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Prose from '$lib/ui/Prose.svelte'
  import Segmented from '$lib/ui/Segmented.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { voiceOf } from './voice'

  const props: { machine: Machine; status: Schemas['VoiceStatus']; onclose: () => void } = $props()
  const { machine, status, onclose } = untrack(() => ({ ...props }))
  const form = $props.id()
  const task = new Task()
  const isOn = status.engine !== 'off'
  const engines = [
    { value: 'whisper', label: 'whisper.cpp' },
    { value: 'server', label: 'A server' },
  ] as const
  let engine = $state<'whisper' | 'server'>(status.engine === 'server' ? 'server' : 'whisper')
  const { model_file = '', program = '', url = '', model = '', language = '' } = status
  const typed = $state({ model_file, program, url, model, language, key: '' })
  const problem = $derived(task.problem ?? (isOn ? status.problem : undefined))

  async function save(body: Schemas['VoiceSettings']) {
    const put = async () => voiceOf(machine).set(await call(machine.api.PUT('/api/v1/voice', { body })))
    if (await task.run(put)) onclose()
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault()
    void save({ ...typed, engine, key: typed.key || undefined })
  }
</script>

<Sheet open title={isOn ? 'Voice' : 'Set up voice'} {onclose}>
  <form id={form} {onsubmit}>
    <Segmented label="Transcriber" options={engines} value={engine} onchange={(value) => (engine = value)} />
    {#if engine === 'whisper'}
      <p>
        <Prose
          text="Speech stays on the machine that runs perch. Install whisper.cpp there, with `brew install whisper-cpp` or from conda-forge, and download one of its models."
        />
      </p>
      <Field label="Model file" placeholder="~/models/ggml-base.bin" mono required bind:value={typed.model_file} />
      <Field label="Program" placeholder="whisper-cli" mono bind:value={typed.program} />
    {:else}
      <p>{machine.name} sends each recording to this server, which must speak OpenAI’s transcription API.</p>
      <Field label="URL" placeholder="https://speech.example.com/v1" mono required bind:value={typed.url} />
      <Field label="Model" placeholder="whisper-1" mono bind:value={typed.model} />
      <Field label="Key" type="password" placeholder={status.has_key ? 'Saved' : 'None'} mono bind:value={typed.key} />
    {/if}
    <Field label="Language" hint="A code such as en. Empty detects it." mono bind:value={typed.language} />
  </form>
  {#if problem}<ProblemNote {problem} />{/if}
  {#snippet footer()}
    {#if isOn}<Button variant="danger" disabled={task.busy} onclick={() => save({ engine: 'off' })}>
        Turn off
      </Button>{/if}
    <Button variant="primary" type="submit" {form} busy={task.busy}>Save</Button>
  {/snippet}
</Sheet>

<style>
  form {
    display: grid;
    gap: var(--s4);
  }
  p {
    color: var(--text-2);
  }
</style>
